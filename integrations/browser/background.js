// Carries requests to the native host, and starts a check when the toolbar button is pressed.
"use strict";

const HOST = "org.trigcore.host";
const IDLE_MS = 5 * 60 * 1000;
const PAGE_SCRIPTS = [
  "common.js",
  "page/story.js",
  "page/folds.js",
  "page/summary.js",
  "page/panel.js",
  "page/check.js",
];

let port = null;
let idleTimer;
const waiting = []; // the host answers in order

function askHost(request) {
  clearTimeout(idleTimer);
  return new Promise((resolve) => {
    port ??= connect();
    port.postMessage(request);
    waiting.push(resolve);
  });
}

function connect() {
  const opened = chrome.runtime.connectNative(HOST);
  opened.onMessage.addListener((reply) => {
    waiting.shift()(reply);
    if (waiting.length) return;
    // An idle host gives its memory back. One with no model is started afresh for the next try.
    if (reply.error?.code === "setup") hangUp();
    else idleTimer = setTimeout(hangUp, IDLE_MS);
  });
  opened.onDisconnect.addListener(() => hangUp(opened.error ?? chrome.runtime.lastError));
  return opened;
}

function hangUp(cause) {
  clearTimeout(idleTimer);
  port?.disconnect();
  port = null;
  for (const resolve of waiting.splice(0)) resolve(unreachable(cause));
}

function unreachable(cause) {
  const message =
    "The trigcore engine could not be reached. To connect it, run " +
    `“trigcore host install” with your browser’s name. (${cause?.message ?? "It stopped."})`;
  return { status: "error", error: { code: "unreachable", message } };
}

async function checkTab({ id: tabId }) {
  const target = { tabId };
  const start = () => chrome.tabs.sendMessage(tabId, "check");
  try {
    await start().catch(async () => {
      await chrome.scripting.insertCSS({ target, files: ["page/page.css"] });
      await chrome.scripting.executeScript({ target, files: PAGE_SCRIPTS });
      await start();
    });
  } catch {
    await chrome.action.setBadgeText({ tabId, text: "!" });
    await chrome.action.setTitle({ tabId, title: "Not checked: trigcore may not read this page" });
  }
}

chrome.runtime.onMessage.addListener((message, _sender, respond) => {
  if (message === "options") chrome.runtime.openOptionsPage().then(respond);
  else askHost(message).catch(unreachable).then(respond);
  return true; // the response comes later
});
chrome.action.onClicked.addListener(checkTab);
chrome.runtime.onInstalled.addListener(({ reason }) => {
  if (reason === "install") chrome.runtime.openOptionsPage();
});
