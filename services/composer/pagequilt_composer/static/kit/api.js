// The public API, as the signed-in browser calls it.

export const session = { user: null, csrf_token: null, may_set_password: false };

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function call(method, path, body) {
  const headers = { "Content-Type": "application/json", "X-CSRF-Token": session.csrf_token ?? "" };
  let response;
  try {
    response = await fetch(path, { method, headers, body: JSON.stringify(body) });
  } catch {
    throw new ApiError("pagequilt cannot be reached. Is it still running?", 0);
  }
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer;
  throw new ApiError(answer?.detail ?? `The server answered ${response.status}.`, response.status);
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
