// Waiting for a source to be fetched.
import { api } from "./api.js";

/** The source, once `isDone` says so. `onWait` hears of each look that it did not. */
export async function sourceWhen(id, isDone, signal, onWait = () => {}) {
  for (let pause = 100; ; pause = Math.min(pause * 1.3, 2000)) {
    const source = await api.get(`/v1/sources/${id}`);
    if (isDone(source) || signal?.aborted) return source;
    onWait(source);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

export async function checkNow(id, signal) {
  const { checks } = await api.get(`/v1/sources/${id}`);
  await api.post(`/v1/sources/${id}/refresh`);
  return sourceWhen(id, (source) => source.checks > checks || source.problem?.code === "overdue", signal);
}
