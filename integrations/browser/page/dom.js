// The page as it is drawn, through shadow roots and readable frames, and our marks on it.
/* global styleElement */
/* exported FOLD, FRAMES, VEIL, childrenOf, innerRootOf, isElement, isText, mark, restoreMarks, UNREAD */
"use strict";

const VEIL = "data-trigcore-veil";
const FOLD = "data-trigcore-fold";
const FRAMES = "iframe, frame, embed, object";
// Code, what the reader types, and our own boxes.
const UNREAD =
  "head, script, style, noscript, template, textarea:read-write, select, " +
  "trigcore-fold, trigcore-panel";
// page.css does not reach into a shadow root or a frame.
const INNER_STYLE = `@layer trigcore {
  [${VEIL}], [${VEIL}] * { visibility: hidden !important; opacity: 0 !important; }
  [${FOLD}="closed"] { display: none !important; }
}`;

const marks = new WeakMap();
const innerStyles = new WeakMap();

const isText = (node) => node.nodeType === Node.TEXT_NODE;
const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;

/** The shadow root or the frame's document that is drawn in place of the element's children. */
function innerRootOf(node) {
  if (node.matches(FRAMES)) {
    const isPending = /^https?:/.test(node.src) && node.contentDocument?.URL === "about:blank";
    return isPending ? null : (node.contentDocument ?? null);
  }
  if (node.shadowRoot || !/-|^div$/.test(node.localName)) return node.shadowRoot;
  if (node.namespaceURI !== "http://www.w3.org/1999/xhtml") return null;
  const { dom } = chrome; // Firefox has a property in its place
  return (dom ? dom.openOrClosedShadowRoot(node) : node.openOrClosedShadowRoot) ?? null;
}

function childrenOf(node, inner = innerRootOf(node)) {
  if (inner) return (inner.documentElement ?? inner).childNodes;
  const slotted = node.localName === "slot" ? node.assignedNodes() : [];
  return slotted.length ? slotted : node.childNodes;
}

/** Sets one of our attributes, or with `null` removes it. */
function mark(node, name, value) {
  marks.set(node, { ...marks.get(node), [name]: value });
  restoreMarks(node);
  const root = node.getRootNode();
  if (root !== document && node.isConnected && !innerStyles.get(root)?.isConnected) {
    innerStyles.set(root, styleElement(INNER_STYLE));
    (root.documentElement ?? root).append(innerStyles.get(root));
  }
}

/** A page that redraws itself may strip attributes that it does not know. */
function restoreMarks(node) {
  for (const [name, value] of Object.entries(marks.get(node) ?? {})) {
    if (value === null) node.removeAttribute(name);
    else if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
}
