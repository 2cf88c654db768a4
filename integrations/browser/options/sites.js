// The sites that are checked automatically: those that she has let the extension read.
/* global element */
"use strict";

const siteForm = document.getElementById("new-site");
const siteStatus = document.getElementById("site-status");

async function drawSites() {
  const archive = chrome.runtime.getManifest().content_scripts[0].matches;
  const { origins } = await chrome.permissions.getAll();
  const rows = origins
    .filter((origin) => !archive.includes(origin))
    .map((origin) => {
      const onclick = () => {
        siteStatus.textContent = "";
        chrome.permissions.remove({ origins: [origin] });
      };
      const name = element("span", {}, origin.replace(/^.*:\/\/(\*\.)?|\/\*$/g, ""));
      return element("li", {}, name, element("button", { onclick }, "Stop checking"));
    });
  document.getElementById("sites").replaceChildren(...rows);
}

siteForm.addEventListener("submit", async (event) => {
  event.preventDefault();
  const typed = siteForm.elements.site.value.trim();
  const address = URL.parse(typed.includes("://") ? typed : `https://${typed}`);
  const host = address?.hostname.replace(/^www\.(?=.+\.)/, "") ?? "";
  // A site typed as stories.example may serve its pages from www.stories.example.
  const origin = /^[\d.]+$/.test(host) ? `*://${host}/*` : `*://*.${host}/*`;
  if (!/^[\w.-]+$/.test(host)) {
    siteStatus.textContent = "Give a site’s name or address, such as stories.example.";
  } else if (await chrome.permissions.request({ origins: [origin] })) {
    siteStatus.textContent = `Pages of ${host} will be checked as they load.`;
    siteForm.reset();
  } else {
    siteStatus.textContent = `The browser did not allow it, so ${host} is not checked automatically.`;
  }
});

chrome.permissions.onAdded.addListener(drawSites);
chrome.permissions.onRemoved.addListener(drawSites);
drawSites();

// "Always check this site" on a page leads here.
if (location.hash) {
  document.body.prepend(document.getElementById("automatic"));
  siteForm.elements.site.value = location.hash.slice(1);
  siteForm.querySelector("button").focus();
}
