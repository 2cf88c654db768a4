// A page's text as one string, with the way back from an offset to its text node.
/* exported readStory, watchForNewText */
"use strict";

const NOT_PROSE = "script, style, noscript, textarea, select, trigcore-fold";
const FRAMES = "iframe, frame, embed, object";
const SMALLEST_FRAME = 100; // pixels; a smaller one is a button or a tracker

/** Text that is hidden now is read too: one click on the page may show it. */
function readStory({ root, notStory }) {
  const skipped = [NOT_PROSE, notStory].filter(Boolean).join(", ");
  const story = { text: "", pieces: [], hasUnreadPart: false };

  function read(node) {
    if (node.nodeType === Node.TEXT_NODE) {
      if (node.data.trim()) story.pieces.push({ node, start: story.text.length, data: node.data });
      story.text += node.data.replace(/\s/g, " "); // one for one, so that offsets hold
    } else if (node.nodeType === Node.ELEMENT_NODE && !node.matches(skipped)) {
      story.hasUnreadPart ||= holdsUnreachableText(node);
      const edge = breaksText(node) ? "\n" : "";
      story.text += edge;
      node.childNodes.forEach(read);
      story.text += edge;
    }
  }

  read(root);
  return story;
}

function breaksText(node) {
  const style = getComputedStyle(node);
  const isDropCap = style.float !== "none" && /^\p{P}?\p{L}$/u.test(node.textContent);
  return node.localName === "br" || !(isDropCap || /^(inline|contents)$/.test(style.display));
}

function holdsUnreachableText(node) {
  if (node.matches(FRAMES)) return Math.min(node.offsetWidth, node.offsetHeight) >= SMALLEST_FRAME;
  return [...(node.shadowRoot?.childNodes ?? [])].some(isProse);
}

function isProse(node) {
  if (node.nodeType === Node.TEXT_NODE) return /\p{L}/u.test(node.data);
  if (node.nodeType !== Node.ELEMENT_NODE || node.matches(NOT_PROSE)) return false;
  return [...node.childNodes].some(isProse);
}

/** Calls `changed` when words appear under `root`, or the page replaces it. */
function watchForNewText(root, changed) {
  const observer = new MutationObserver((records) => {
    const added = records
      .filter(({ target }) => root.contains(target))
      .filter(({ target }) => !(target.closest ? target : target.parentElement)?.closest(NOT_PROSE))
      .flatMap(({ type, target, addedNodes }) => (type === "childList" ? [...addedNodes] : target));
    if (!root.isConnected || added.some(isProse)) changed();
  });
  observer.observe(document, { subtree: true, childList: true, characterData: true });
  return observer;
}
