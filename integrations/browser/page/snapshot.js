// The page as XHTML for the engine, which tells story from aside, with the way back to its nodes.
// The browser's own serializers can give ill-formed markup, in which paths would not be exact.
/* global FRAMES, UNREAD, childrenOf, innerRootOf, isElement, isText */
/* exported Snapshot */
"use strict";

const KEPT_ATTRIBUTES = ["id", "role", "href", "name", "alt", "title", "style", "width", "height"];
const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
// eslint-disable-next-line no-control-regex -- XML forbids these
const NOT_XML = /[\0-\x08\x0b-\x1f\ufffe\uffff\p{Surrogate}]/gu;

// Measured once, because a folded element has no size or layout.
const genericTags = new WeakMap();
const frameSizes = new WeakMap();

const escapeXml = (text) => text.replace(NOT_XML, " ").replace(/[&<>"]/g, (sign) => ESCAPES[sign]);

class Snapshot {
  html = "";
  /** Each line of each text node, in reading order: `{node, data, from, to, path}`. */
  pieces = [];
  /** `{node, first, end, children}`, where `pieces.slice(first, end)` are the node's. */
  tree = { node: document.documentElement, first: 0, end: 0, children: [] };
  #runs = new Map();

  constructor() {
    // An empty script tells the engine that a page with no story may still be filled in.
    const head = `<title>${escapeXml(document.title)}</title>${document.scripts.length ? "<script/>" : ""}`;
    this.html = `<html xmlns="http://www.w3.org/1999/xhtml"><head>${head}</head>`;
    this.#writeAll(this.tree.node.childNodes, this.tree, { path: [], elements: 1 });
    this.tree.end = this.pieces.length;
    this.html += "</html>";
  }

  /** The pieces from the engine's first path to its last, or null if they are not here. */
  spanOf(paths) {
    const [first, last] = (paths ?? []).map((path) => this.#runs.get(String(path)));
    return first && last ? { first: first.first, end: last.end } : null;
  }

  piecesIn(range) {
    return this.pieces.filter(
      ({ node, from, to }) =>
        range.intersectsNode(node) &&
        !(node === range.startContainer && range.startOffset >= to) &&
        !(node === range.endContainer && range.endOffset <= from),
    );
  }

  /** `cursor` is the parent's path and its count of child elements so far. */
  #writeAll(nodes, parent, cursor) {
    for (const node of nodes) {
      if (isText(node)) this.#writeText(node, parent, cursor);
      else if (!isElement(node) || node.matches(UNREAD)) continue;
      else if (node.localName === "trigcore-text") this.#writeAll(node.childNodes, parent, cursor);
      else this.#writeElement(node, parent, cursor);
    }
  }

  #writeElement(node, parent, cursor) {
    const inner = innerRootOf(node);
    const tag = tagOf(node, inner);
    const item = { node, first: this.pieces.length, children: [] };
    const path = [...cursor.path, 2 * ++cursor.elements];
    const attributes = Object.entries(attributesOf(node))
      .filter(([, value]) => value)
      .map(([name, value]) => ` ${name}="${escapeXml(String(value))}"`);
    this.html += `<${tag}${attributes.join("")}>`;
    this.#writeAll(childrenOf(node, inner), item, { path, elements: 0 });
    this.html += `</${tag}>`;
    item.end = this.pieces.length;
    parent.children.push(item);
  }

  #writeText(node, parent, cursor) {
    const { data } = node;
    const keepsLines = data.includes("\n") && keepsLineBreaks(parent.node);
    let from = 0;
    for (const line of keepsLines ? data.split("\n") : [data]) {
      if (from) {
        this.html += "<br/>";
        cursor.elements += 1;
      }
      this.html += escapeXml(line);
      if (line.trim()) {
        const path = [...cursor.path, 2 * cursor.elements + 1];
        const first = this.pieces.length;
        const piece = { node, data, from, to: from + line.length, path, first, end: first + 1 };
        this.pieces.push(piece);
        parent.children.push(piece);
        // Text nodes side by side are one run in the markup.
        const run = this.#runs.get(String(path)) ?? piece;
        this.#runs.set(String(path), { first: run.first, end: piece.end });
      }
      from += line.length + 1;
    }
  }
}

function keepsLineBreaks(node) {
  return /^(pre|break-spaces)/.test(getComputedStyle(node).whiteSpace);
}

/** A readable frame becomes a plain box. So does any element that only its style makes a block. */
function tagOf(node, inner) {
  if (node === document.body) return "body";
  if (node.localName === "body" || (inner && node.matches(FRAMES))) return "div";
  if (node.localName !== "span" && /^[a-z]+\d?$/.test(node.localName)) return node.localName;
  if (!genericTags.has(node)) {
    const isDropCap = /^\P{L}?\p{L}$/u.test(node.textContent);
    const isInline =
      isDropCap || /^(inline|contents|none|ruby|$)/.test(getComputedStyle(node).display);
    genericTags.set(node, isInline ? "span" : "div");
  }
  return genericTags.get(node);
}

function attributesOf(node) {
  const attributes = Object.fromEntries(KEPT_ATTRIBUTES.map((n) => [n, node.getAttribute(n)]));
  const names = [node.getAttribute("class"), node.localName.includes("-") && node.localName];
  if (node.matches(FRAMES)) {
    // An advert often says what it is only to a screen reader.
    names.push(node.title, node.ariaLabel);
    if (node.clientWidth) frameSizes.set(node, [node.clientWidth, node.clientHeight]);
    [attributes.width, attributes.height] = (frameSizes.get(node) ?? [0, 0]).map(String);
    // These addresses do not say what the frame holds now.
    attributes.src =
      (node.src || node.data)?.replace(/^(about|data|javascript):.*/s, "") || "unknown";
    attributes.srcdoc = node.srcdoc;
  }
  attributes.class = names.filter(Boolean).join(" ");
  attributes.hidden = node.hasAttribute("hidden") && "hidden";
  return attributes;
}
