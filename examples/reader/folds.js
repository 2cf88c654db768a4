import { loadSection, partsOf, rangeOf } from "./locators.js";

const STYLE = `
  [data-folded] { display: none !important; }
  button[data-opens] { display: block; margin: 1em auto; padding: 0.6em 1em; font: 0.9em sans-serif; }`;

/** The scenes of the avoided topics, the possible ones too. Those that overlap become one. */
export function scenesOf(result) {
  const passages = [...result.warnings, ...result.possible]
    .filter(({ label }) => ["found", "possible"].includes(result.avoid[label]?.status))
    .flatMap(({ label, passages }) => passages.map((passage) => ({ ...passage, label })))
    .sort((a, b) => a.start - b.start);
  const scenes = [];
  for (const { start, end, label, locator } of passages) {
    if (!scenes.length || start >= scenes.at(-1).end) {
      scenes.push({ end, labels: new Set(), locators: [] });
    }
    const scene = scenes.at(-1);
    scene.end = Math.max(scene.end, end);
    scene.labels.add(label);
    scene.locators.push(...partsOf(locator ?? {}));
  }
  return scenes;
}

/** Call it before the book is shown. Throws if a scene cannot be folded. */
export async function foldScenes(book, scenes) {
  // Folding changes the tree, so every CFI is resolved first.
  const ranges = [];
  for (const [number, { locators }] of scenes.entries()) {
    for (const locator of locators) {
      const range = locator.cfi && rangeOf(await loadSection(book, locator), locator);
      if (!range || range.collapsed) throw new Error("A scene could not be found in the book.");
      ranges.push([number, range]);
    }
  }
  for (const [, range] of ranges) divideAtEnds(range);
  const texts = scenes.map(() => new Set());
  for (const [number, range] of ranges) {
    for (const text of textsIn(range)) texts[number].add(text);
  }
  scenes.forEach(({ labels }, number) => fold(texts[number], number, labels));
}

/** For `rendition.hooks.content`. */
export function enableButtons({ document }) {
  for (const button of document.querySelectorAll("button[data-opens]")) {
    button.addEventListener("click", () => {
      for (const each of document.querySelectorAll(`[data-folded="${button.dataset.opens}"]`)) {
        delete each.dataset.folded;
      }
      button.remove();
    });
  }
}

function fold(texts, number, labels) {
  const documents = new Set();
  for (const text of texts) {
    const document = text.ownerDocument;
    const span = document.createElement("span");
    span.dataset.folded = number;
    text.replaceWith(span);
    span.append(text);
    if (documents.has(document)) continue;
    documents.add(document);
    const button = document.createElement("button");
    button.dataset.opens = number;
    button.textContent = `Folded: ${[...labels].join(", ")}. Show the scene`;
    span.before(button);
    document.head.append(Object.assign(document.createElement("style"), { textContent: STYLE }));
  }
}

function divideAtEnds(range) {
  const { startContainer, startOffset, endContainer, endOffset } = range;
  if (endOffset < endContainer.length) endContainer.splitText(endOffset);
  if (startOffset) range.setStart(startContainer.splitText(startOffset), 0);
}

function* textsIn(range) {
  const root = range.startContainer.ownerDocument;
  const walker = root.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const text = walker.currentNode;
    if (text.data.trim() && range.intersectsNode(text)) yield text;
  }
}
