// Hides scenes behind buttons, and leaves the page's own elements where they are.
/* global FOLD, element, mark, styleElement */
/* exported Fold, foldScenes */
"use strict";

const FOLD_STYLE = `
  :host { display: block !important; clear: both; margin: 0.75em 0 !important; text-indent: 0 !important; }
  div { display: flex; flex-wrap: wrap; gap: 0.5em; font: max(14px, 0.875em)/1.4 system-ui, sans-serif; }
  button {
    padding: 0.55em 1em; cursor: pointer; border: 1px solid #8886; border-radius: 0.5em;
    background: none; color: inherit; font: inherit; text-align: start;
  }
  button:first-child { flex: 1 1 16em; border: 1px dashed #c0563a; background: #c0563a1a; }
  button:first-child:hover { background: #c0563a2e; }`;

// A fold that she opened stays open when the page is checked again.
const openedFolds = new WeakSet();

class Fold {
  #holder = element("trigcore-fold", {});
  #parts;

  /** `actions` maps the label of each button that an open fold offers to what it does. */
  constructor(parts, description, actions = {}) {
    this.#parts = parts;
    const button = (label, act) => {
      const onclick = (event) => {
        event.preventDefault(); // the scene may begin inside a link
        event.stopPropagation();
        act();
      };
      return element("button", { type: "button", onclick }, label);
    };
    const toggle = button("", () => setOpen(!openedFolds.has(parts[0])));
    const offered = Object.entries(actions).map(([label, act]) => button(label, act));
    const setOpen = (isOpen) => {
      openedFolds[isOpen ? "add" : "delete"](parts[0]);
      for (const part of parts) mark(part, FOLD, isOpen ? "open" : "closed");
      for (const each of offered) each.hidden = !isOpen;
      toggle.ariaExpanded = String(isOpen);
      toggle.textContent = `${isOpen ? "Hide" : "Show"} ${description}`;
    };
    const shadow = this.#holder.attachShadow({ mode: "closed" });
    shadow.append(styleElement(FOLD_STYLE), element("div", {}, toggle, ...offered));
    this.#holder.slot = parts[0].slot;
    parts[0].before(this.#holder);
    setOpen(openedFolds.has(parts[0]));
  }

  remove() {
    this.#holder.remove();
    for (const part of this.#parts) mark(part, FOLD, null);
  }
}

/** Makes a fold for each run of scenes that touch. Nothing around `anchor` is hidden whole. */
function foldScenes(snapshot, topics, anchor, dismiss) {
  const folds = [];
  // From the end, so that splitting a text node moves no offset that is still needed.
  for (const span of joinedSpans(snapshot, topics).reverse()) {
    const parts = partsOf(snapshot.tree, span, anchor);
    if (!parts.length) continue; // the page has removed it since
    const byTopic = [...Map.groupBy(span.scenes, (scene) => scene.topic)];
    const actions = byTopic.map(([{ name }, scenes]) => [
      `Dismiss: this is not ${name}`,
      () => dismiss(name, scenes),
    ]);
    const description = `scene: ${byTopic.map(describeScenes).join(", ")}`;
    folds.push(new Fold(parts, description, Object.fromEntries(actions)));
  }
  return folds;
}

function describeScenes([{ name, is_warned }, scenes]) {
  const worst = [null, "graphic", "moderate", "minor"].find((level) =>
    scenes.some((scene) => scene.level === level),
  );
  const notes = [!is_warned && "possible", worst].filter(Boolean).join(", ");
  return notes ? `${name} (${notes})` : name;
}

function joinedSpans(snapshot, topics) {
  const placed = topics
    .flatMap((topic) => topic.scenes.map((scene) => ({ ...scene, topic })))
    .map((scene) => ({ ...snapshot.spanOf(scene.nodes), scenes: [scene] }))
    .filter((span) => span.end);
  const joined = [];
  for (const span of placed.sort((a, b) => a.first - b.first)) {
    const before = joined.at(-1);
    if (before && span.first <= before.end) {
      before.end = Math.max(before.end, span.end);
      before.scenes.push(...span.scenes);
    } else {
      joined.push(span);
    }
  }
  return joined;
}

/** The outermost elements that hold only this span, once its bare text has been wrapped. */
function partsOf(parent, span, anchor) {
  const touched = parent.children.filter(({ first, end }) => first < span.end && end > span.first);
  return [...Map.groupBy(touched, (item) => item.node).values()].flatMap((items) => {
    const [{ node, first, end, children }] = items;
    if (!node.isConnected) return [];
    if (!children) return wrapText(items[0], items.at(-1));
    const isWhole = first >= span.first && end <= span.end;
    const mustStay = node.localName === "body" || node.contains(anchor);
    return isWhole && !mustStay ? node : partsOf(items[0], span, anchor);
  });
}

function wrapText({ node, data, from }, { to }) {
  if (data.startsWith(node.data) && to <= node.length) {
    if (node.data.slice(to).trim()) node.splitText(to);
    if (node.data.slice(0, from).trim()) node = node.splitText(from);
  }
  const parent = node.parentNode;
  if (parent.localName === "trigcore-text" && parent.childNodes.length === 1) return parent;
  const wrapper = element("trigcore-text", {});
  node.replaceWith(wrapper);
  wrapper.append(node);
  return wrapper;
}
