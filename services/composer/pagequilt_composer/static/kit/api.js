// The public API, as the signed-in browser calls it.
import { inScreenWords, inWords } from "./faults.js";

export const session = { user: null, csrf_token: null, may_set_password: false };

const LEAVING_MS = 5000;
let leftAt = -Infinity;
addEventListener("beforeunload", () => (leftAt = performance.now()));

/** `faults` are the answer's `errors`, which a form can put in its own words. */
class ApiError extends Error {
  constructor(message, status, faults = []) {
    super(faults.length ? faults.map((fault) => inWords(fault)).join(" ") : message.replace(/\d [a-z ]+/g, inScreenWords));
    this.status = status;
    this.faults = faults;
  }
}

/** A request that meets an ended session is sent again once the user is back in. */
async function call(method, path, body) {
  const { user, csrf_token: sentWith } = session;
  try {
    return await send(method, path, body);
  } catch (error) {
    if (!user || ![401, 403].includes(error.status) || (path.startsWith("/v1/session") && method !== "DELETE")) throw error;
    const now = await send("GET", "/v1/session").catch((refusal) => (refusal.status === 401 ? null : Promise.reject(error)));
    if (now?.csrf_token === sentWith) throw error;
    if (now?.user.id === user.id) Object.assign(session, now); // signed in again in another tab
    else if (path === "/v1/session") return null; // signed out already
    else if (!(await (await import("./signing-in.js")).signInAgain(user))) throw new ApiError("You are signed out. Try again to sign in.", 401);
    return send(method, path, body);
  }
}

async function send(method, path, body) {
  const isFile = body instanceof Blob;
  const headers = { "Content-Type": isFile ? body.type || "application/octet-stream" : "application/json", "X-CSRF-Token": session.csrf_token ?? "" };
  let response;
  try {
    response = await fetch(path, { method, headers, body: isFile ? body : JSON.stringify(body) });
  } catch {
    // Firefox fails the open requests of a page that is being left, which is no fault to show.
    if (performance.now() - leftAt < LEAVING_MS) await new Promise((resolve) => setTimeout(resolve, LEAVING_MS));
    throw new ApiError("pagequilt cannot be reached. Is it still running?", 0);
  }
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer;
  throw new ApiError(answer?.detail ?? `The server answered ${response.status}.`, response.status, answer?.errors);
}

export function withQuery(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const api = {
  get: (path, query) => call("GET", withQuery(path, query)),
  post: (path, body) => call("POST", path, body),
  put: (path, body) => call("PUT", path, body),
  patch: (path, body) => call("PATCH", path, body),
  delete: (path) => call("DELETE", path),

  /** Every item of a paged list. */
  async all(path, query) {
    const items = [];
    let after;
    do {
      const part = await api.get(path, { ...query, after });
      items.push(...part.items);
      after = part.next;
    } while (after);
    return items;
  },
};

/** Whether somebody is signed in. */
export async function loadSession() {
  try {
    Object.assign(session, await api.get("/v1/session"));
  } catch (error) {
    if (error.status !== 401) throw error;
    session.user = null;
  }
  return session.user !== null;
}
