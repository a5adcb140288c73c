// Keys, and small comforts. Every view also works without this file.
"use strict";

const FIELDS = "input:not([type=checkbox]), textarea, select";
const CONTROLS = "main :is(select, .tabs a, .segments > *, [role=switch])";
const DOUBLE_CLICK = 400; // ms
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
  const group = focusedRow()?.closest(".group")?.querySelector("header");
  return named.find((c) => focusedRow()?.contains(c) || group?.contains(c)) ?? named.find((c) => !c.closest("li, [data-row], .group"));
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
    if (control.matches(FIELDS)) control.select();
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
  if (target.matches("[data-ticks]")) {
    const within = target.closest(".group") ?? target.form;
    for (const box of within.querySelectorAll("[type=checkbox]")) box.checked = target.checked;
  }
  countTicked();
});

function countTicked() {
  const counter = document.querySelector("[data-ticked]");
  if (!counter) return;
  const ticked = (within) => within.querySelectorAll("li :checked").length;
  for (const box of document.querySelectorAll("[data-ticks]")) {
    const within = box.closest(".group") ?? box.form;
    box.checked = ticked(within) === within.querySelectorAll("li").length;
    box.indeterminate = !box.checked && ticked(within) > 0;
  }
  counter.textContent = ticked(document) ? `${ticked(document)} ticked` : "Tick all";
  for (const button of document.querySelectorAll(".bulk button")) button.disabled = !ticked(document);
}

// What names a control from one drawing of a view to the next, whatever its count says.
const nameOf = (control) =>
  control.matches("select") ? control.name : control.textContent.replace(/[\d,]/g, "").trim();

// A view that is drawn again, after a change, a filter or a visit to a form, keeps its place.
function keepPlace() {
  const row = rowPlace();
  const control = row < 0 && document.activeElement.matches(CONTROLS) && nameOf(document.activeElement);
  const place = { path: location.pathname, top: scrollY, row, link: rows()[row]?.href, control };
  sessionStorage.setItem("place", JSON.stringify(place));
}

function returnToPlace() {
  if (document.querySelector("[data-draft]")) return; // the place waits until the form is left
  const place = JSON.parse(sessionStorage.getItem("place"));
  sessionStorage.removeItem("place");
  if (place?.path !== location.pathname) return;
  scrollTo(0, place.top);
  // Pinning moves a row, and forgetting hands its place to the next.
  const same = place.link && rows().find((row) => row.href === place.link);
  const control = [...document.querySelectorAll(CONTROLS)].find((c) => nameOf(c) === place.control);
  (same || control || rows()[Math.min(place.row, rows().length - 1)])?.focus();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return document.activeElement.matches("select") && keepPlace();
  if (isSending) return event.preventDefault();
  isSending = true;
  if (form.matches("[data-draft]")) {
    event.preventDefault();
    save(form);
  } else if (!document.querySelector(".verdict")) {
    keepPlace();
  }
});

document.addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get") return;
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  const redraws = link?.pathname === location.pathname && link.closest(".split, .tabs, .segments");
  if (redraws || link?.dataset.key === "e") keepPlace();
  if (link?.matches("[data-cancel]")) sessionStorage.removeItem(link.closest("form").dataset.draft);
  if (event.detail && event.target.closest("[method=post] button") && isSecondClick(event)) {
    event.preventDefault();
  }
});

// The second half of a double click lands on the next page, where the same button judges another.
function isSecondClick({ detail, clientX: x, clientY: y }) {
  const last = JSON.parse(sessionStorage.getItem("click"));
  sessionStorage.setItem("click", JSON.stringify({ x, y, time: Date.now() }));
  const isNear = last && Math.hypot(x - last.x, y - last.y) < 5;
  return detail > 1 || (isNear && Date.now() - last.time < DOUBLE_CLICK);
}

addEventListener("pageshow", () => (isSending = false));

// What is typed stays with this tab until it is saved, since the server may be gone by then.
document.addEventListener("input", ({ target: { form } }) => {
  if (!form?.dataset.draft) return;
  const typed = new FormData(form);
  typed.delete("back");
  sessionStorage.setItem(form.dataset.draft, JSON.stringify(Object.fromEntries(typed)));
});

function restoreDraft(form) {
  const typed = JSON.parse(sessionStorage.getItem(form.dataset.draft));
  if (!typed) return;
  for (const field of form.elements) {
    if (field.type === "checkbox") field.checked = Boolean(typed[field.name]);
    else if (field.name in typed && !field.closest(".check")) field.value = typed[field.name];
  }
  form.querySelector("[data-restored]").hidden = false;
}

async function save(form) {
  const reply = await fetch(location.href, { method: "HEAD" }).catch(() => null);
  if (reply && reply.status !== 403) {
    sessionStorage.removeItem(form.dataset.draft);
    return form.submit();
  }
  isSending = false;
  form.querySelector("[data-port]").textContent = location.port;
  form.querySelector("[data-stopped]").hidden = false;
  form.scrollIntoView();
}

function arrive() {
  const address = new URL(location);
  if (address.searchParams.has("token")) {
    address.searchParams.delete("token");
    history.replaceState(null, "", address);
  }
  returnToPlace();
  const turn = document.querySelector("[data-focus]");
  const passage = document.querySelector("[data-passage]");
  const found = passage ?? turn?.querySelector("mark");
  turn?.focus({ preventScroll: true });
  (found ?? turn)?.scrollIntoView({ block: found ? "center" : "nearest" });
  document.querySelectorAll("[data-draft]").forEach(restoreDraft);
  const field = document.querySelector("textarea[autofocus]");
  field?.focus(); // autofocus waits for the first drawing, and keys typed before it are lost
  field?.setSelectionRange(field.value.length, field.value.length);
  countTicked();
}

async function countForReview() {
  const badge = document.querySelector("[data-count]");
  const reply = badge && (await fetch(badge.dataset.count).catch(() => null));
  if (reply?.ok) badge.textContent = await reply.text();
}

arrive();
countForReview();
