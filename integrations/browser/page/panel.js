// The box that holds the answer. Its shadow root is closed: the reader's topics are not the page's.
/* global counted, element, styleElement */
/* exported Panel */
"use strict";

const PANEL_STYLE = `
  :host { all: initial !important; display: contents !important; }
  section {
    --tone: var(--soft); --wash: light-dark(#eee9e0, #33302b); --soft: light-dark(#6a6259, #a9a196);
    --line: light-dark(#e3ddd3, #45403a); --card: light-dark(#fffefc, #22201d);
    --ink: light-dark(#26221e, #ece7df);
    color-scheme: light dark; box-sizing: border-box; display: grid; gap: 10px;
    max-width: 640px; margin: 16px auto; padding: 16px 20px; overflow-wrap: anywhere;
    border: 1px solid var(--line); border-left: 5px solid var(--tone); border-radius: 10px;
    background: var(--card); color: var(--ink); font: 15px/1.45 system-ui, sans-serif;
    box-shadow: 0 2px 12px #0000001a; outline: none;
  }
  .pinned, .floating { top: 16px; z-index: 2147483647; max-height: 90vh; overflow-y: auto; }
  .pinned { position: sticky; }
  .floating { position: fixed; right: 16px; width: min(440px, 100vw - 32px); margin: 0; }
  .found { --tone: light-dark(#a8401f, #f0977a); --wash: light-dark(#fae9e2, #402720); }
  .doubt { --tone: light-dark(#7a5200, #f2cd77); --wash: light-dark(#fdf1d0, #3a2f14); }
  .clear { --tone: var(--soft); --wash: light-dark(#eee9e0, #33302b); }
  [role="status"] { display: grid; gap: 10px; }
  h2, p, ul { margin: 0; padding: 0; }
  h2 { font: 600 21px/1.25 Charter, Georgia, serif; }
  p.doubt { padding: 8px 12px; border-radius: 6px; background: var(--wash); color: var(--tone); }
  ul { display: grid; grid-template-columns: auto auto 1fr; gap: 6px 12px; }
  li { display: grid; grid-column: 1 / -1; grid-template-columns: subgrid; align-items: baseline; }
  li > :not(small) { white-space: nowrap; }
  b {
    padding: 1px 10px; border-radius: 12px; background: var(--wash); color: var(--tone);
    font-size: 13px; text-align: center;
  }
  small, details { color: var(--soft); font-size: 13px; }
  summary, button { cursor: pointer; }
  footer { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; }
  footer small { margin-left: auto; }
  button {
    padding: 6px 14px; border: 1px solid var(--line); border-radius: 8px;
    background: none; color: inherit; font: inherit;
  }
  .pinned button:first-child { border-color: var(--ink); background: var(--ink); color: var(--card); }`;

class Panel {
  #holder = element("trigcore-panel", {});
  #answer = element("div", { role: "status" });
  #buttons = element("footer", {});
  #box = element("section", { ariaLabel: "trigcore", tabIndex: -1 }, this.#answer, this.#buttons);
  #shadow = this.#holder.attachShadow({ mode: "closed" });

  constructor() {
    this.#shadow.append(styleElement(PANEL_STYLE), this.#box);
  }

  /** `actions` maps each button's label to what it does. */
  show(root, { tone, headline, gaps = [], rows = [], others = [], footnote }, actions) {
    const hadFocus = this.#shadow.activeElement;
    const content = [
      element("h2", {}, headline),
      ...gaps.map((gap) => element("p", { className: "doubt" }, gap)),
      rows.length && element("ul", {}, ...rows.map(Panel.#row)),
      others.length && Panel.#others(others),
      footnote && element("small", {}, footnote),
    ];
    this.#answer.replaceChildren(...content.filter(Boolean));
    this.#buttons.replaceChildren(
      ...Object.entries(actions).map(([label, onclick]) => element("button", { onclick }, label)),
      element("small", {}, "trigcore"),
    );
    this.#box.className = tone;
    this.#box.classList.toggle("floating", root === document.body);
    this.#box.classList.toggle("pinned", root.dataset.trigcore === "veiled");
    if (!this.#holder.isConnected) root.before(this.#holder);
    if (hadFocus) this.focus();
  }

  focus() {
    this.#box.focus({ preventScroll: true });
  }

  close() {
    this.#holder.remove();
  }

  static #row({ topic, tone, answer, detail }) {
    const cells = [element("span", {}, topic), element("b", {}, answer), element("small", {}, detail)];
    return element("li", { className: tone }, ...cells);
  }

  // Folded, because a warning that the reader did not ask for is a spoiler.
  static #others(labels) {
    const summary = element("summary", {}, `${counted(labels.length, "other warning")}, not folded`);
    return element("details", {}, summary, labels.join(", "));
  }
}
