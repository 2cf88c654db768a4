// The one connection to the native host.

const HOST = "org.trigcore.host";
const IDLE_MS = 5 * 60 * 1000;
// A working host reports each percent of its progress, so this much silence means that it hangs.
const SILENCE_MS = 60 * 1000;
// How Chrome and Firefox say that the host is not installed for this extension.
const NOT_INSTALLED = /not found|forbidden|no such native|permission/i;

let port = null;
let timer;
let lastId = 0;
const waiting = new Map();

/** Resolves to the host's reply, or to an error of the same shape. */
export function ask(request, { onProgress, signal } = {}) {
  return new Promise((resolve) => {
    const id = ++lastId;
    port ??= connect();
    port.postMessage({ ...request, id });
    waiting.set(id, { resolve, onProgress });
    if (waiting.size === 1) restartTimer();
    signal?.addEventListener("abort", () => {
      if (waiting.has(id)) port.postMessage({ id, command: "cancel" });
    });
  });
}

export const failure = (code, message) => ({ status: "error", error: { code, message } });

function connect() {
  const opened = chrome.runtime.connectNative(HOST);
  opened.onMessage.addListener(receive);
  opened.onDisconnect.addListener(() => {
    hangUp(whyGone((opened.error ?? chrome.runtime.lastError)?.message ?? ""));
  });
  return opened;
}

function receive(message) {
  if (message.command === "cancel") return;
  // A message too large to read is answered without its id, but in its turn.
  const id = message.id ?? waiting.keys().next().value;
  if (message.progress) {
    waiting.get(id)?.onProgress?.(message);
  } else {
    waiting.get(id)?.resolve(message);
    waiting.delete(id);
  }
  // A host with no model is started afresh for the next try.
  if (message.error?.code === "setup") hangUp(message);
  else restartTimer();
}

function restartTimer() {
  clearTimeout(timer);
  const hung = failure("hung", "The engine did not answer for a minute, so it was stopped.");
  timer = setTimeout(hangUp, waiting.size ? SILENCE_MS : IDLE_MS, hung);
}

/** The browser ends the host's process, which gives its memory back. */
function hangUp(reply) {
  clearTimeout(timer);
  port?.disconnect();
  port = null;
  for (const { resolve } of waiting.values()) resolve(reply);
  waiting.clear();
}

function whyGone(cause) {
  if (NOT_INSTALLED.test(cause)) {
    const storeId = chrome.runtime.getManifest().key ? "" : ` --extension-id ${chrome.runtime.id}`;
    const command = `trigcore host install BROWSER${storeId}`;
    return failure(
      "not-installed",
      `The engine is not connected to this browser. Run “${command}”.`,
    );
  }
  return failure(
    "stopped",
    "The engine stopped before it answered. It starts again with the next try. " +
      "If it always stops, memory may be short, or trigcore may have been moved.",
  );
}
