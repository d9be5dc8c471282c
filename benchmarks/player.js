// The stopwatches of player.py, which run inside the page.

window.watch = {};
const one = (selector) => document.querySelector(selector);
const sleep = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));

/** The end of the next frame, when its painting is done. */
const frameEnd = () => new Promise((resume) => requestAnimationFrame(() => {
  const channel = new MessageChannel();
  channel.port1.onmessage = () => resume(performance.now());
  channel.port2.postMessage(0);
}));

/** Keeps in `watch` the time of the last key, and the end of the last frame that changed a figure, sentence or formula. */
window.watchNumbers = async () => {
  const plots = () => [...document.querySelectorAll(".js-plotly-plot")], count = plots().length;
  const whole = (plot) => plot.querySelector(".cartesianlayer") && getComputedStyle(plot.closest("[data-stale]")).opacity === "1";
  const shown = (node) => node.isConnected && node.closest?.(".js-plotly-plot, .em-sentence, .em-formula");
  let changed = false;
  addEventListener("keydown", (event) => Object.assign(watch, { key: event.timeStamp, painted: 0, flicker: false }), true);
  new MutationObserver((records) => (changed ||= records.some((record) => [record.target, ...record.addedNodes].some(shown))))
    .observe(document.body, { subtree: true, childList: true, attributes: true });
  for (;;) {
    const end = await frameEnd();
    if (changed) watch.painted = end;
    changed = false;
    watch.flicker ||= plots().filter(whole).length < count;
  }
};

/** The frames and the milliseconds that pass while `going(milliseconds)` holds. */
async function framesWhile(going) {
  const began = performance.now();
  let frames = 0, lasted = 0;
  do [frames, lasted] = [frames + 1, (await frameEnd()) - began];
  while (going(lasted));
  return { frames, lasted };
}

/** Milliseconds from a moment to the end of the frame in which the figures show the scrubber's step. */
async function caughtUp(since) {
  for (;;) {
    const end = await frameEnd();
    if (one(".em-player").dataset.drawn === one(".em-scrubber").value) return end - since;
  }
}

window.activities = {
  idle: () => framesWhile((lasted) => lasted < 1000),

  /** An E-step and an M-step, each to the end of its motion. */
  async motion() {
    const sum = { frames: 0, lasted: 0 };
    for (const _ of "EM") {
      press("ArrowRight");
      const counted = await framesWhile(() => one("[data-moving=true]"));
      for (const name in sum) sum[name] += counted[name];
      await sleep(200);
    }
    return sum;
  },

  /** Another step for every frame, to and fro, in steps that cross the whole run in a second. */
  async scrubbing() {
    const scrubber = one(".em-scrubber"), last = Number(scrubber.max);
    let by = Math.ceil(last / 60), moved = 0;
    const counted = await framesWhile((lasted) => {
      if (scrubber.valueAsNumber + by > last || scrubber.valueAsNumber + by < 0) by = -by;
      [scrubber.valueAsNumber, moved] = [scrubber.valueAsNumber + by, performance.now()];
      scrubber.dispatchEvent(new Event("input"));
      return lasted < 1500;
    });
    return { ...counted, behind: await caughtUp(moved) };
  },

  /** An arrow key that repeats 30 times a second, and turns round at either end. */
  async held() {
    const scrubber = one(".em-scrubber");
    let key = "ArrowRight", moved = 0;
    const repeat = setInterval(() => {
      key = { 0: "ArrowRight", [scrubber.max]: "ArrowLeft" }[scrubber.value] ?? key;
      moved = performance.now();
      press(key);
    }, 1000 / 30);
    const counted = await framesWhile((lasted) => lasted < 1500);
    clearInterval(repeat);
    return { ...counted, behind: await caughtUp(moved) };
  },
};
