// Not a module: it must run before the first paint, or the other theme flashes.
document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
