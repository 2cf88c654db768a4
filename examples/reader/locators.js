/* global ePub */

/** A passage's locator for each file that it touches. */
export function partsOf(locator) {
  return [locator, ...(locator.continued ?? [])];
}

/** The same place as a Readium locator. */
export function toReadium({ href, progression, cfi }) {
  const locations = { progression };
  if (cfi) locations.partialCfi = cfi.slice(cfi.indexOf("!") + 1, -1);
  const path = href.split("/").map(encodeURIComponent).join("/");
  return { href: path, type: "application/xhtml+xml", locations };
}

/** The section that a locator is in, loaded so that `rangeOf` can be used on it. */
export async function loadSection(book, locator) {
  const section = book.spine.get(locator.cfi);
  if (!section.document) {
    // epub.js would parse a file named *.html as HTML, which gives another tree.
    await section.load(() => book.archive.request(`/${toReadium(locator).href}`, "xhtml"));
    numberTextAsCfisDo(section.document);
  }
  return section;
}

export function rangeOf(section, locator) {
  return new ePub.CFI(locator.cfi).toRange(section.document);
}

/**
 * A CFI counts one text before each child element and one after the last, even an empty one.
 * epub.js counts the text nodes that exist, so this leaves exactly one in each such place.
 */
function numberTextAsCfisDo(document) {
  for (const parent of document.querySelectorAll("*")) {
    let text = "";
    for (const node of [...parent.childNodes]) {
      if (node.nodeType === Node.ELEMENT_NODE) {
        node.before(text);
        text = "";
      } else {
        if ([Node.TEXT_NODE, Node.CDATA_SECTION_NODE].includes(node.nodeType)) text += node.data;
        node.remove();
      }
    }
    if (text) parent.append(text);
  }
}
