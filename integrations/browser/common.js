// What the options page and the page scripts share.
/* exported counted, loadSettings, styleElement */
"use strict";

// Local storage, never `sync`: a reader's topics stay on this machine.
const loadSettings = () => chrome.storage.local.get({ topics: [], sensitivity: "normal" });

/** Strings become text nodes, so nothing is ever parsed as markup. Falsy children are left out. */
function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// Firefox exempts an extension's style from the page's policy only if it is set as `textContent`.
const styleElement = (css) => element("style", { textContent: css });

const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
