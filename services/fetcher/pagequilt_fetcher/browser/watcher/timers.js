// The page's timers and workers that are worth waiting for.

const TIMERS_MS = 3500; // of delay, summed over a callback's repeats; the rest is polling
const REDIRECT_TIMERS_MS = 10000;
const MOST_REPEATS = 50;
const REDIRECTS = /location(\.href)?\s*=[^=]|location\.(assign|replace)/;

const timers = new Map(); // those worth waiting for, with when each is due
const repeats = new Map();
let isScrolling = false;
const patienceFor = (source) => (REDIRECTS.test(source) ? REDIRECT_TIMERS_MS : TIMERS_MS);

spyOn(window, "setTimeout", (_, [code, ms], id) => {
  const delay = Math.max(0, Number(ms) || 0);
  const source = sourceOf(code).slice(0, 1000);
  const count = (repeats.get(delay + source) ?? 0) + 1;
  repeats.set(delay + source, count);
  const isEarly = count <= MOST_REPEATS && count * delay <= patienceFor(source);
  if (isEarly || (isScrolling && delay <= 500)) timers.set(id, now() + delay);
});
spyOn(window, "setInterval", (_, [code, ms], id) => {
  const delay = Math.max(4, Number(ms) || 0);
  const ticks = Math.min(MOST_REPEATS, Math.floor(patienceFor(sourceOf(code)) / delay));
  timers.set(id, now() + ticks * delay);
});
for (const name of ["clearTimeout", "clearInterval"]) {
  spyOn(window, name, (_, [id]) => timers.delete(id));
}

// A worker is given as long as a timer to send its first result.
window.Worker = new Proxy(Worker, {
  construct(original, args, subclass) {
    const worker = Reflect.construct(original, args, subclass);
    timers.set(worker, now() + TIMERS_MS);
    listen.call(worker, "message", () => timers.has(worker) && timers.set(worker, now()));
    return worker;
  },
});

function lastDue() {
  let last = 0;
  for (const due of timers.values()) last = Math.max(last, due);
  return last;
}
