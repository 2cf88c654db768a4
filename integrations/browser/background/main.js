// Carries each page's requests to the host, and answers the browser's events.

import { ask, failure } from "./engine.js";
import { checkTab, registerChosenSites } from "./pages.js";
import { moveStoredTopics } from "./upgrade.js";

chrome.runtime.onConnect.addListener((page) => {
  const left = new AbortController();
  const { signal } = left;
  const send = (message) => signal.aborted || page.postMessage(message);
  page.onDisconnect.addListener(() => {
    void chrome.runtime.lastError; // read, so that the browser does not log it
    left.abort();
  });
  page.onMessage.addListener(async (request) => {
    try {
      const refusal = await moveStoredTopics();
      if (!signal.aborted) send(refusal ?? (await ask(request, { onProgress: send, signal })));
    } catch (error) {
      send(failure("internal", `The request could not be sent: ${error.message}`));
    }
  });
});

// Only the extension's own pages may ask for a permission, so a site is offered there.
chrome.runtime.onMessage.addListener(({ site }, _sender, respond) => {
  const url = chrome.runtime.getURL(`options/options.html#${site}`);
  (site ? chrome.tabs.create({ url }) : chrome.runtime.openOptionsPage()).then(() => respond());
  return true; // the response comes later
});

chrome.action.onClicked.addListener(checkTab);
chrome.permissions.onAdded.addListener(registerChosenSites);
chrome.permissions.onRemoved.addListener(registerChosenSites);
chrome.runtime.onStartup.addListener(registerChosenSites);
chrome.runtime.onInstalled.addListener(({ reason }) => {
  registerChosenSites();
  if (reason === "install") chrome.runtime.openOptionsPage();
  else moveStoredTopics(); // now, so that the command and Calibre have them too
});
