// Notices text that arrives after a check. It is called before the browser draws that text.
/* global FOLD, FRAMES, UNREAD, VEIL, childrenOf, innerRootOf, isElement, isText, restoreMarks */
/* exported Watcher */
"use strict";

const LONGEST_COUNTER = 60;
const UPGRADE_POLL_MS = 250;
const WATCHED = {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ["hidden", "style", VEIL, FOLD],
};

/** Without its numbers, so that a counter or a clock stays the same text as it ticks. */
const wordingOf = (text) => text.replace(/\P{L}+/gu, "");
const isCounter = (text) => text.length <= LONGEST_COUNTER && /\d/.test(text);
// The engine takes such an element for an aside, so it must be asked again once that is shown.
const isHidden = ({ hidden, style }) =>
  hidden || style?.display === "none" || style?.visibility === "hidden";
const isUnreadableFrame = (node) => isElement(node) && node.matches(FRAMES) && !innerRootOf(node);
const areaOf = (node) => node.offsetWidth * node.offsetHeight;

class Watcher {
  #observer = new MutationObserver((records) => records.forEach((each) => this.#take(each)));
  #stopped = new AbortController();
  #known = new Set();
  // An unreadable frame is checked when it appears or grows, and not each time it loads an advert.
  #frameAreas = new WeakMap();
  #resizes = new ResizeObserver((all) => all.forEach(({ target }) => this.#takeResized(target)));
  #hidden = new WeakSet();
  #roots = new WeakSet();
  #notUpgraded = new Set();
  #poll = setInterval(() => this.#takeUpgraded(), UPGRADE_POLL_MS);
  #onNews;

  /** `onNews` gets an element that holds unchecked text, and how many letters that has. */
  constructor(onNews) {
    this.#onNews = onNews;
    this.#watch(document);
  }

  stop() {
    this.#observer.disconnect();
    this.#resizes.disconnect();
    this.#stopped.abort();
    clearInterval(this.#poll);
  }

  ignoreOwnChanges() {
    this.#observer.takeRecords();
  }

  /** Text that was on an earlier page must be checked again if it comes back. */
  forget() {
    this.#known.clear();
  }

  /** Remembers the readable text, so that redrawing it needs no check. Folded text always does. */
  learn() {
    const folded = [];
    this.#visit(document.documentElement, {}, (node, { isFolded, isVeiled }) => {
      if (isUnreadableFrame(node) && !this.#frameAreas.has(node)) {
        this.#frameAreas.set(node, areaOf(node));
        this.#resizes.observe(node);
      }
      if (!isText(node)) return;
      if (isFolded) folded.push(wordingOf(node.data));
      else if (!isVeiled || isCounter(node.data)) this.#known.add(wordingOf(node.data));
    });
    for (const wording of folded) this.#known.delete(wording);
  }

  #watch(root) {
    if (this.#roots.has(root)) return;
    this.#roots.add(root);
    this.#observer.observe(root, WATCHED);
    const onLoad = ({ target }) => {
      if (isElement(target) && target.matches(FRAMES)) this.#report(target);
    };
    root.addEventListener("load", onLoad, { capture: true, signal: this.#stopped.signal });
  }

  /** Calls `meet` for each node that is shown, and starts to watch whatever may show more. */
  #visit(node, around, meet) {
    if (isText(node)) meet(node, around);
    if (!isElement(node) || node.matches(UNREAD)) return;
    if (isHidden(node)) return void this.#hidden.add(node);
    meet(node, around);
    const inner = innerRootOf(node);
    if (inner) this.#watch(inner);
    else if (node.matches(":not(:defined)")) this.#notUpgraded.add(node);
    const within = {
      isFolded: around.isFolded || node.hasAttribute(FOLD),
      isVeiled: around.isVeiled || node.hasAttribute(VEIL),
    };
    for (const child of childrenOf(node, inner)) this.#visit(child, within, meet);
  }

  #take({ type, target, addedNodes }) {
    if (type === "characterData") this.#report(target);
    else if (type === "childList") addedNodes.forEach((node) => this.#report(node));
    else {
      restoreMarks(target);
      if (isHidden(target)) this.#hidden.add(target);
      else if (this.#hidden.delete(target)) this.#report(target);
    }
  }

  // The engine passes over a small frame, but many are sized only once their text has loaded.
  #takeResized(frame) {
    if (areaOf(frame) <= this.#frameAreas.get(frame)) return;
    this.#frameAreas.set(frame, areaOf(frame));
    this.#onNews(frame, 1);
  }

  // No event tells when a custom element gets its shadow root.
  #takeUpgraded() {
    for (const node of this.#notUpgraded) {
      if (node.isConnected && !node.matches(":defined")) continue;
      this.#notUpgraded.delete(node);
      this.#report(node);
    }
  }

  #report(node) {
    const holder = isElement(node) ? node : (node.parentElement ?? node.parentNode?.host);
    if (!holder?.isConnected || holder.closest(UNREAD)) return;
    const { activeElement } = holder.ownerDocument;
    if (activeElement?.isContentEditable && activeElement.contains(holder)) return; // the reader is typing
    let letters = 0;
    this.#visit(node, {}, (each) => {
      const wording = isText(each) ? wordingOf(each.data) : "";
      if (!this.#known.has(wording)) letters += wording.length;
      if (isUnreadableFrame(each) && !this.#frameAreas.has(each)) letters += 1;
    });
    if (letters) this.#onNews(holder, letters);
  }
}
