// Puts the page scripts on other sites: once for the toolbar button, or always where she chose.

const CSS = ["page/page.css"];
const SCRIPTS = [
  "common.js",
  "page/dom.js",
  "page/snapshot.js",
  "page/watcher.js",
  "page/folds.js",
  "page/summary.js",
  "page/panel.js",
  "page/selection.js",
  "page/check.js",
];

// Chromium can report a press of the button before the page knows of the access that it grants.
const PAUSES_MS = [0, 50, 200, 750];

export async function checkTab({ id: tabId }) {
  for (const pause of PAUSES_MS) {
    if (pause) await new Promise((go) => setTimeout(go, pause));
    try {
      return await startIn(tabId);
    } catch {
      continue;
    }
  }
  await chrome.action.setBadgeText({ tabId, text: "!" });
  await chrome.action.setTitle({ tabId, title: "Not checked: trigcore may not read this page" });
}

async function startIn(tabId) {
  const target = { tabId };
  const start = () => chrome.tabs.sendMessage(tabId, "check");
  await start().catch(async () => {
    await chrome.scripting.insertCSS({ target, files: CSS });
    await chrome.scripting.executeScript({ target, files: SCRIPTS, injectImmediately: true });
    await start();
  });
}

let registering = Promise.resolve();

/** The browser's permissions are the only list of her sites, so the two cannot disagree. */
export function registerChosenSites() {
  registering = registering.then(register, register);
}

async function register() {
  const archive = chrome.runtime.getManifest().content_scripts[0].matches;
  const { origins } = await chrome.permissions.getAll();
  const matches = origins.filter((origin) => !archive.includes(origin));
  const registered = await chrome.scripting.getRegisteredContentScripts();
  const script = {
    id: "chosen-sites",
    matches,
    excludeMatches: archive,
    runAt: "document_start",
    css: CSS,
    js: [...SCRIPTS, "page/automatic.js"],
  };
  if (!matches.length) await chrome.scripting.unregisterContentScripts();
  else if (registered.length) await chrome.scripting.updateContentScripts([script]);
  else await chrome.scripting.registerContentScripts([script]);
}
