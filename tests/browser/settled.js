// Runs before the page's own scripts. `settled()` waits for the revision that answers all that the window has sent.
// The page knows of its own events. What Streamlit's widgets and links send can be seen only on the socket.
{
  const RERUN = 0x5a; // the first byte of a BackMsg that asks for a run
  const FRAMES = 3; // a new size reaches a ResizeObserver in one frame, and its drawing in the next

  let outdated = null; // the revision that was on screen at the last request
  let events = 0; // posted before the last request
  let ambiguous = false;

  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (data) {
    if (data[0] === RERUN) {
      const [shown, last] = [globalThis.dtvizRevision?.(), globalThis.dtvizOutbox?.last ?? 0];
      // After a request made on top of another, the next revision may answer only the first. Events are exempt: each is acknowledged.
      ambiguous = Boolean(this.used) && (!shown || shown === outdated) && last === events;
      [outdated, events, this.used] = [shown, last, true];
    }
    send.call(this, data);
  };

  // Streamlit sends a widget's value from a timer of 0 ms, which this one follows.
  const nextFrame = () => new Promise((done) => setTimeout(() => requestAnimationFrame(done)));

  globalThis.settled = async (milliseconds) => {
    const deadline = performance.now() + milliseconds;
    for (let frames = 0; frames < FRAMES; ) {
      if (performance.now() > deadline) throw new Error(`No revision came after ${outdated}`);
      await nextFrame();
      const shown = globalThis.dtvizRevision?.();
      frames = shown && shown !== outdated ? frames + 1 : 0;
      if (frames && ambiguous) {
        dtvizOutbox.events.push({ number: ++dtvizOutbox.last, ticket: null, name: "catch_up", value: null });
        dtvizOutbox.deliver();
        frames = 0;
      }
    }
    return dtvizRevision();
  };
}
