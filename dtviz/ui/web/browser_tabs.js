// Keeps a browser's tabs on the same work. It runs again at every change, and sets itself up only once.
globalThis.dtvizTabs ??= (() => {
  const PAGE_LINKS = "a[data-testid^=stTopNav], a[data-testid=stSidebarNavLink], a[data-testid=stPageLink-NavLink]";
  const channel = new BroadcastChannel("dtviz-tabs");
  let shown = null;
  let behind = false;

  // Streamlit's links hold only the page, so in a new tab they would start a new work.
  function addQueryToLinks() {
    for (const link of document.querySelectorAll(PAGE_LINKS)) link.search = new URLSearchParams(shown.query);
  }

  function catchUp() {
    if (!behind || document.hidden) return;
    behind = false;
    document.querySelector(".st-key-redraw button")?.click();
  }

  // Links also appear later, in menus and pages; one of these comes before any use of them.
  for (const type of ["pointerover", "pointerdown", "focusin"]) {
    document.addEventListener(type, (event) => event.target.closest?.(PAGE_LINKS) && addQueryToLinks(), true);
  }
  document.addEventListener("visibilitychange", catchUp);
  channel.onmessage = ({ data }) => {
    if (data.query.key !== shown.query.key) return;
    behind = data.version !== shown.version;
    catchUp();
  };

  return {
    show(state) {
      shown = state;
      addQueryToLinks();
      channel.postMessage(state);
    },
  };
})();
