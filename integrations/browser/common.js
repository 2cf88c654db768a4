// What the options page and the page scripts share.
/* exported askEngine, counted, element, loadSensitivity, styleElement */
"use strict";

/** Strings become text nodes, so nothing is ever parsed as markup. Falsy children are left out. */
function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// Firefox exempts an extension's style from the page's policy only if it is set as `textContent`.
const styleElement = (css) => element("style", { textContent: css });

const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

async function loadSensitivity() {
  return (await chrome.storage.local.get({ sensitivity: "normal" })).sensitivity;
}

/** The host's reply. Throws if it is an error. `signal`, or closing the tab, cancels the work. */
function askEngine(request, { onProgress, signal } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const port = chrome.runtime.connect();
    const finish = (settle, outcome) => {
      signal?.removeEventListener("abort", cancel);
      port.disconnect();
      settle(outcome);
    };
    const cancel = () => finish(reject, signal.reason);
    signal?.addEventListener("abort", cancel);
    port.onMessage.addListener(({ status, progress, ...reply }) => {
      if (progress) onProgress?.(progress.done / progress.total);
      else if (status !== "error") finish(resolve, reply);
      else finish(reject, Object.assign(new Error(reply.error.message), reply.error));
    });
    port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError; // read, so that the browser does not log it
      finish(reject, new Error("The extension was interrupted. Try again, or reload the page."));
    });
    port.postMessage(request);
  });
}
