// What the user has done to a view. It lasts through page switches and refreshes, in this browser tab.

const fallback = (globalThis.dtvizMemory ??= new Map()); // a browser may forbid storage

export function recalled(key, subject) {
  let kept = fallback.get(key);
  try {
    kept ??= JSON.parse(sessionStorage.getItem(`dtviz ${key}`));
  } catch { /* start afresh */ }
  return kept?.subject === subject ? kept : { subject };
}

export function remember(key, state) {
  fallback.set(key, state);
  try {
    sessionStorage.setItem(`dtviz ${key}`, JSON.stringify(state));
  } catch { /* it lasts until the page is left */ }
}

// Views speak to each other through the window: "select" and "hover" name a path, "open" a node's number.
export const announce = (name, view, value) => globalThis.dispatchEvent(new CustomEvent(`dtviz-${name}`, { detail: { view, value } }));

export function listen(name, viewOf, signal, handle) {
  globalThis.addEventListener(`dtviz-${name}`, ({ detail }) => detail.view === viewOf() && handle(detail.value), { signal });
}
