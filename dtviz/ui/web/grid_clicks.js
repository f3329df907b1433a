// Streamlit's grid sends a change up to 150 ms late, and a click that leaves the page cancels the run that
// would take it in. So a click elsewhere waits until the change has been sent and the server is done.
globalThis.dtvizGridClicks ??= (() => {
  const SENT_MILLISECONDS = 250;
  const WATCH_MILLISECONDS = 30;
  const GRID = ".st-key-grid, .gdg-style";
  const OPEN_CELL = ".gdg-input";
  const held = [];
  let timer = null;

  function release() {
    const running = document.querySelector('[data-testid="stApp"]').dataset.testScriptState !== "notRunning";
    timer = running ? setTimeout(release, WATCH_MILLISECONDS) : null;
    if (!running) for (const control of held.splice(0)) control.click();
  }

  function changed(event) {
    if (!document.querySelector(".st-key-grid")) return;
    if (!event.target.closest?.(GRID) && !document.querySelector(OPEN_CELL)) return;
    clearTimeout(timer);
    timer = setTimeout(release, SENT_MILLISECONDS);
  }

  function clicked(event) {
    const control = event.target.closest?.("button, a");
    const opensTab = event.ctrlKey || event.metaKey;
    if (timer === null || !control || control.closest(GRID) || opensTab) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    held.push(control);
  }

  for (const type of ["keydown", "paste", "cut", "pointerdown", "pointerup"]) {
    globalThis.addEventListener(type, changed, true);
  }
  globalThis.addEventListener("click", clicked, true);
  return held;
})();
