// On the Archive of Our Own, a work or a list of works is checked as soon as its page has loaded.
/* global BLURBS, Check, HIDDEN_TAGS, KNOWN, ListCheck, startCheck */
"use strict";

const TAGS_UNREAD =
  "Your preferences on the archive hide the author’s tags, so they were not read. " +
  "Show them above, and they will be checked.";

function checkArchivePage() {
  const root = document.getElementById("chapters");
  const isList = !root && document.querySelector(BLURBS) !== null;
  document.documentElement.toggleAttribute("data-trigcore-no-list", !isList);
  if (root) {
    const gaps = () => (document.querySelector(`dl.work.meta ${HIDDEN_TAGS}`) ? [TAGS_UNREAD] : []);
    const place = { name: "this story", root, anchor: root, gaps, isAutomatic: true };
    startCheck((wasAskedFor) => new Check(place, wasAskedFor));
    root.toggleAttribute(KNOWN, true);
  } else if (isList) {
    startCheck(() => new ListCheck());
  }
}

// Firefox also runs this in the tabs that are open when the extension is installed.
if (document.readyState === "loading")
  document.addEventListener("DOMContentLoaded", checkArchivePage);
else checkArchivePage();
