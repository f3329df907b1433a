// Carries the window's events to the server until they are acknowledged, and puts buttons in the same line.

import { appliedIn, Component, mounted, outbox, post } from "./component.js";

const RESEND_MILLISECONDS = 1000;
const WATCH_MILLISECONDS = 30;
const TICKET_CLASS = "st-key-ticket-";
const DOWNLOAD = '[data-testid="stDownloadButton"] button';

const app = document.querySelector('[data-testid="stApp"]');
const serverIsIdle = () => app.dataset.testScriptState === "notRunning";
const classAfter = (prefix, element) => [...element.classList].find((name) => name.startsWith(prefix)).slice(prefix.length);

// Streamlit sends a field's text when it loses the focus, which a tap on a button does not always take.
function commitField() {
  if (document.activeElement?.matches("input, textarea")) document.activeElement.blur();
}

// The number of the run that is on screen in full, components included. Null while anything is unanswered or loading.
globalThis.dtvizRevision = () => {
  const revision = Number(document.querySelector("[data-revision]")?.dataset.revision);
  const hosts = [...document.querySelectorAll('[data-testid^="stBidiComponent"]')];
  const drawn = hosts.every((host) => host.dtviz?.data.revision === revision) && !document.querySelector('[data-testid="stSkeleton"]');
  const answered = serverIsIdle() && !outbox.events.length && !outbox.reading;
  return drawn && answered ? revision : null;
};

class Outbox extends Component {
  root = document.createElement("div");
  #listening = new AbortController();
  // A restarted server knows neither this page's controls nor which events were applied, until it has run.
  #reconnecting = new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && post(null, "catch_up"));
  #downloads = new Set(); // the keys of the buttons that wait
  #replayedClick = null; // of a download that has waited
  #deliveries = 0;
  #idleSince = 0;
  #timer = null;

  constructor() {
    super();
    outbox.deliver = () => this.#deliver();
    document.addEventListener("click", (event) => this.#click(event), { capture: true, signal: this.#listening.signal });
    this.#reconnecting.observe(app, { attributeFilter: ["data-test-connection-state"] });
  }

  destroy() {
    this.#listening.abort();
    this.#reconnecting.disconnect();
    clearTimeout(this.#timer);
  }

  draw() {
    outbox.events = outbox.events.filter(({ number }) => number > appliedIn(this.data));
    this.#watch();
  }

  #deliver() {
    this.setStateValue("post", { window: outbox.window, events: [...outbox.events], delivery: ++this.#deliveries });
    this.#idleSince = performance.now();
    this.#watch();
  }

  // Sending again would cut a run short, so it waits until the server has nothing to do.
  #watch() {
    clearTimeout(this.#timer);
    if (!outbox.events.length && !this.#downloads.size) return;
    this.#timer = setTimeout(() => {
      if (!serverIsIdle()) this.#idleSince = performance.now();
      else if (!outbox.events.length) this.#download();
      else if (performance.now() - this.#idleSince > RESEND_MILLISECONDS) this.#deliver();
      this.#watch();
    }, WATCH_MILLISECONDS);
  }

  #click(event) {
    const button = event.target.closest?.("button");
    const ticketed = button?.closest(`[class*="${TICKET_CLASS}"]`);
    if (!ticketed && (!button?.matches(DOWNLOAD) || event === this.#replayedClick)) return;
    event.stopPropagation();
    commitField();
    if (ticketed) return void post(classAfter(TICKET_CLASS, ticketed), "press");
    // A download holds the file of the run that drew it, so it waits for a run that knows all done so far.
    this.#downloads.add(classAfter("st-key-", button.closest('[class*="st-key-"]')));
    post(null, "catch_up");
  }

  #download() {
    for (const key of this.#downloads) {
      this.#replayedClick = new MouseEvent("click", { bubbles: true });
      document.querySelector(`.st-key-${key} ${DOWNLOAD}`)?.dispatchEvent(this.#replayedClick);
    }
    this.#downloads.clear();
  }
}

export default mounted(Outbox);
