// Version 0.1.0 kept the reader's topics in the browser. They move into her profile.

import { ask } from "./engine.js";

let moving = null;

/** Resolves to an error reply while they cannot be moved, so that nothing is checked without them. */
export function moveStoredTopics() {
  moving ??= move().finally(() => (moving = null));
  return moving;
}

async function move() {
  const { topics } = await chrome.storage.local.get("topics");
  if (!topics) return null;
  const current = await ask({ command: "profile" });
  if (current.error) return current;
  const listed = [...Object.values(current.stands_for), ...Object.keys(current.profile.topics)];
  for (const name of topics.filter((topic) => !listed.includes(topic))) {
    let reply = await ask({ command: "avoid", label: name });
    // A label of a model that she no longer uses can still be searched for.
    if (reply.error?.code === "bad-request") reply = await ask({ command: "topic", name });
    if (reply.error) return reply;
  }
  await chrome.storage.local.remove("topics");
  return null;
}
