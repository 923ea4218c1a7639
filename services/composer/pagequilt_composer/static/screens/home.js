// The start: the personal page seen last, or the way to a first one.
import { api } from "../kit/api.js";
import add from "./add.js";

export default async function home(route) {
  const pages = await api.all("/v1/pages");
  const page = pages.find(({ id }) => id === localStorage.getItem("page")) ?? pages[0];
  return page ? location.replace(page.url) : add(route);
}
