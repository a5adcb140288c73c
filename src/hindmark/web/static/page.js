// Keys, and small comforts. Every view also works without this file.
"use strict";

const FIELDS = "input:not([type=checkbox]), textarea, select";
const rows = () => [...document.querySelectorAll("[data-row]")];
const focusedRow = () => document.activeElement.closest("li:has([data-row]), article");
const rowPlace = () => rows().findIndex((row) => focusedRow()?.contains(row));
let isSending = false;

function move(by) {
  const all = rows();
  const place = rowPlace();
  const next = place < 0 ? all.find((row) => row.getBoundingClientRect().top > 48) : all[place + by];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: next.matches("article") ? "start" : "nearest" });
}

// A key presses the control that names it: the focused row's, or one that belongs to no row.
function controlFor(key) {
  const named = [...document.querySelectorAll("[data-key]")].filter((c) => c.dataset.key === key);
  return named.find((c) => focusedRow()?.contains(c)) ?? named.find((c) => !c.closest("li"));
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing || (key !== "?" && document.querySelector(":popover-open"))) return;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) return target.form?.requestSubmit();
  if (target.matches(FIELDS)) {
    if (key === "Escape" || (key === "ArrowDown" && target.type === "search")) {
      event.preventDefault();
      target.blur();
      if (key === "ArrowDown") move(1);
    }
    return;
  }
  // Some keyboards need AltGr for a bracket, and report it as Ctrl with Alt.
  if (event.metaKey || (event.ctrlKey !== event.altKey && !"[]".includes(key))) return;
  const control = controlFor(key);
  if (control) {
    event.preventDefault();
    if (control.matches("input")) control.select();
    else if (!event.repeat) control.click(); // a key held down must not judge the whole queue
  } else if (key === " " && target.matches("[role=switch]")) {
    event.preventDefault();
    target.click();
  } else if (key === "j" || key === "k") {
    move(key === "j" ? 1 : -1);
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-applies] select")) target.form.requestSubmit();
});

// A view that is drawn again, after a change or a switch, keeps its place.
function keepPlace() {
  const row = rowPlace();
  const place = { path: location.pathname, top: scrollY, row, link: rows()[row]?.href };
  sessionStorage.setItem("place", JSON.stringify(place));
}

document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (isSending) return event.preventDefault();
  isSending = true;
  if (rows().length) keepPlace();
});

document.addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get") return;
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});

document.addEventListener("click", ({ target }) => {
  if (target.closest(".split a")?.pathname === location.pathname) keepPlace();
});

addEventListener("pageshow", () => (isSending = false));

function arrive() {
  const address = new URL(location);
  if (address.searchParams.has("token")) {
    address.searchParams.delete("token");
    history.replaceState(null, "", address);
  }
  const place = JSON.parse(sessionStorage.getItem("place"));
  sessionStorage.removeItem("place");
  if (place?.path === location.pathname) {
    scrollTo(0, place.top);
    // Pinning moves a row, and forgetting hands its place to the next.
    const same = place.link && rows().find((row) => row.href === place.link);
    (same || rows()[Math.min(place.row, rows().length - 1)])?.focus();
  }
  const found = document.querySelector("[data-focus]");
  const mark = found?.querySelector("mark");
  (mark ?? found)?.scrollIntoView({ block: mark ? "center" : "nearest" });
  const field = document.querySelector("textarea[autofocus]");
  field?.setSelectionRange(field.value.length, field.value.length);
}

async function countForReview() {
  const badge = document.querySelector("[data-count]");
  const reply = badge && (await fetch(badge.dataset.count).catch(() => null));
  if (reply?.ok) badge.textContent = await reply.text();
}

arrive();
countForReview();
