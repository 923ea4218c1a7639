// The built-ins as they were before the page could replace them, and ways to spy on their use.

const SEEN = { opacityProperty: true, visibilityProperty: true };

const setTimer = setTimeout.bind(window);
const clearTimer = clearTimeout.bind(window);
const onFrame = requestAnimationFrame.bind(window);
const now = performance.now.bind(performance);
const listen = EventTarget.prototype.addEventListener;
const NativePromise = Promise;
const sleep = (ms) => new NativePromise((wake) => setTimer(wake, ms));

/** Has `note(self, args, result)` called after each call of a built-in. */
function spyOn(owner, name, note) {
  owner[name] = new Proxy(owner[name], {
    apply(original, self, args) {
      const result = Reflect.apply(original, self, args);
      note(self, args, result);
      return result;
    },
  });
}

function spyOnSetter(owner, name, note) {
  const property = Object.getOwnPropertyDescriptor(owner, name);
  spyOn(property, "set", note);
  Object.defineProperty(owner, name, property);
}

const sourceOf = (code) =>
  typeof code === "function" ? Function.prototype.toString.call(code) : `${code}`;

// A service worker would load pages unchecked. Bypassing it instead turns the memory cache off.
delete Navigator.prototype.serviceWorker;
