// Hides flagged passages behind buttons, and leaves the page's own elements where they are.
/* global element, styleElement */
/* exported foldPassages, removeFolds */
"use strict";

const FOLDED = "data-trigcore-folded";
const LONGEST_SENTENCE = 400;
const SENTENCES = new Intl.Segmenter("en", { granularity: "sentence" });
const FOLD_STYLE = `
  button {
    margin: 0.15em 0.4em 0.15em 0; padding: 0.3em 0.9em; cursor: pointer;
    border: 1px dashed #b4492d; border-radius: 0.5em;
    background: #b4492d1f; color: inherit; font: 0.875em/1.4 system-ui, sans-serif;
  }`;

/** Returns whether every passage was folded; one whose text has changed since is not. */
function foldPassages(story, warnings) {
  // From the end, so that splitting a text node moves no offset that is still needed.
  const spans = joinedSpans(story.text, warnings).reverse();
  const stale = new Set(story.pieces.filter((p) => !p.node.isConnected || p.node.data !== p.data));
  let complete = true;
  let last = story.pieces.length - 1;
  for (const span of spans) {
    while (story.pieces[last].start >= span.end) last -= 1;
    let first = last;
    while (first > 0 && endOf(story.pieces[first - 1]) > span.start) first -= 1;
    const pieces = story.pieces.slice(first, last + 1);
    if (pieces.some((piece) => stale.has(piece))) complete = false;
    else fold(cutOut(pieces, span), [...span.topics].join(", "));
  }
  return complete;
}

function removeFolds(root) {
  for (const button of root.querySelectorAll("trigcore-fold")) button.remove();
  for (const part of root.querySelectorAll(`[${FOLDED}]`)) part.removeAttribute(FOLDED);
}

const endOf = (piece) => piece.start + piece.data.length;

/** The passages in reading order, grown to whole sentences; those that touch become one. */
function joinedSpans(text, warnings) {
  const spans = warnings.flatMap(({ label, passages }) =>
    passages.map((passage) => ({
      start: sentenceAt(text, passage.start_utf16).start,
      end: sentenceAt(text, passage.end_utf16 - 1).end,
      topics: new Set([label]),
    })),
  );
  const joined = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const before = joined.at(-1);
    if (before && (span.start <= before.end || !text.slice(before.end, span.start).trim())) {
      before.end = Math.max(before.end, span.end);
      span.topics.forEach((topic) => before.topics.add(topic));
    } else {
      joined.push(span);
    }
  }
  return joined;
}

function sentenceAt(text, offset) {
  const from = Math.max(offset - LONGEST_SENTENCE, 0);
  const near = SENTENCES.segment(text.slice(from, offset + LONGEST_SENTENCE));
  const { index, segment } = near.containing(offset - from);
  return { start: from + index, end: from + index + segment.length };
}

/** The elements that hold exactly this span, once its bare text has been wrapped. */
function cutOut(pieces, { start, end }) {
  const [head, tail] = [pieces[0], pieces.at(-1)];
  if (end - tail.start < tail.node.length) tail.node.splitText(end - tail.start);
  const first = start > head.start ? head.node.splitText(start - head.start) : head.node;
  return nodesBetween(first, head === tail ? first : tail.node).flatMap((node) => {
    if (node.nodeType === Node.ELEMENT_NODE) return node;
    if (node.nodeType !== Node.TEXT_NODE || !node.data.trim()) return [];
    const wrapper = element("trigcore-text", {});
    node.replaceWith(wrapper);
    wrapper.append(node);
    return wrapper;
  });
}

/** The outermost nodes that lie wholly between two text nodes, and those two. */
function nodesBetween(first, last) {
  const nodes = [first];
  let node = first;
  while (node !== last) {
    while (!node.nextSibling) node = node.parentNode;
    node = node.nextSibling;
    while (node !== last && node.contains(last)) node = node.firstChild;
    nodes.push(node);
  }
  return nodes;
}

function fold(parts, topics) {
  const button = element("button", { type: "button" });
  const setFolded = (folded) => {
    for (const part of parts) part.toggleAttribute(FOLDED, folded);
    button.ariaExpanded = String(!folded);
    button.textContent = `${folded ? "Show" : "Hide"} passage: ${topics}`;
  };
  button.addEventListener("click", (event) => {
    event.preventDefault(); // the passage may begin inside a link
    event.stopPropagation();
    setFolded(button.ariaExpanded === "true");
  });
  const holder = element("trigcore-fold", {});
  holder.attachShadow({ mode: "closed" }).append(styleElement(FOLD_STYLE), button);
  (parts.find((part) => part.checkVisibility()) ?? parts[0]).before(holder);
  setFolded(true);
}
