"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Quotes as shell_word() does, from a path as a URL has it.
function shellWord(encoded) {
  const bytes = Uint8Array.from(encoded.match(/%[0-9a-f]{2}|./gi),
                                one => one.length > 1 ? parseInt(one.slice(1), 16) : one.charCodeAt());
  const text = new TextDecoder().decode(bytes);
  if (/^[\w\-./=+,:@]+$/.test(text)) return text;
  if (!/[\p{C}\p{Zl}\p{Zp}\ufffd]/u.test(text)) return `'${text.replaceAll("'", "'\\''")}'`;
  // Such bytes would not survive being shown and copied.
  const spelled = [...bytes].map(byte => {
    const letter = String.fromCharCode(byte);
    return /[ -~]/.test(letter) && !/['\\]/.test(letter)
      ? letter : "\\" + byte.toString(8).padStart(3, "0");
  });
  return `$'${spelled.join("")}'`;
}

function locateReproducers() {
  // A share, a Windows drive or a sandboxed browser's portal is not a path that refrace can open.
  const isForeign = location.host || /^\/([a-z]:|run\/user\/\d+\/doc)\//i.test(location.pathname);
  if (location.protocol != "file:" || isForeign) return;
  for (const replay of all(".replay")) {
    const code = replay.querySelector("code");
    code.textContent = "refrace replay " + shellWord(new URL(code.dataset.file, location).pathname);
    replay.querySelector("p").remove();
  }
}

function offerCopy(button) {
  const code = button.previousElementSibling;
  let reset;
  button.hidden = false;
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      // It is denied, or the page came over plain http. The reader's own keys can still copy it.
      getSelection().selectAllChildren(code);
      button.textContent = "Selected";
    }
    clearTimeout(reset);
    reset = setTimeout(() => button.textContent = "Copy", 1500);
  };
}

// A chart is a slider over its stops, so a screen reader speaks each value.
function makeReadable(chart) {
  const svg = chart.querySelector("svg");
  const stops = [...document.getElementById(chart.dataset.axis).children];
  const last = stops.length - 1;
  const lines = all(".legend li", chart).map(entry => ({
    name: entry.firstChild.textContent,
    shown: entry.lastChild,
    values: entry.dataset.values.split(" ").flatMap(run => {
      const [value, count = 1] = run.split("*");
      return Array(+count).fill(value);
    }),
  }));
  let at;
  const show = stop => {
    at = Math.max(0, Math.min(stop, last));
    const when = chart.querySelector(".when").textContent = stops[at].textContent;
    for (const line of lines) line.shown.textContent = line.values[at];
    svg.querySelector(".cursor").setAttribute("transform", `translate(${stops[at].dataset.x})`);
    svg.classList.toggle("moved", at != last);
    svg.setAttribute("aria-valuenow", at);
    svg.setAttribute("aria-valuetext",
                     `${lines.map(line => `${line.name}: ${line.values[at]}`).join(", ")}; ${when}`);
  };
  svg.setAttribute("role", "slider");
  svg.setAttribute("aria-valuemin", 0);
  svg.setAttribute("aria-valuemax", last);
  show(last);

  svg.onpointerdown = svg.onpointermove = event => {
    const {x} = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    const distances = stops.map(stop => Math.abs(stop.dataset.x - x));
    show(distances.lastIndexOf(Math.min(...distances)));
  };
  // What a finger chose stays when it lifts, but not if it was only scrolling the page.
  svg.onpointerleave = event => { if (event.pointerType == "mouse") show(last); };
  svg.onpointercancel = () => show(last);
  onKeys(svg, {
    ArrowLeft: () => show(at - 1), ArrowDown: () => show(at - 1), Home: () => show(0),
    ArrowRight: () => show(at + 1), ArrowUp: () => show(at + 1), End: () => show(last),
  });
}

function onKeys(element, actions) {
  element.addEventListener("keydown", event => {
    if (!actions[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key]();
  });
}

// However many charts a grid has, it is one stop for the Tab key.
function shareTabStop(grid, number) {
  const plots = all("svg", grid);
  const keys = document.createElement("p");
  keys.className = "keys";
  keys.id = `keys-${number}`;
  keys.textContent = "Arrows, Home, End: read." + (plots.length > 1 ? " Page Up, Page Down: other charts." : "");
  plots.forEach((plot, index) => {
    plot.tabIndex = index == 0 ? 0 : -1;
    plot.setAttribute("aria-describedby", keys.id);
    plot.addEventListener("focus", () => {
      for (const other of plots) other.tabIndex = other == plot ? 0 : -1;
      plot.parentElement.append(keys);
    });
    const go = step => {
      plots[index + step]?.focus();
      document.activeElement.parentElement.scrollIntoView({block: "nearest"});
    };
    if (plots.length > 1) onKeys(plot, {PageUp: () => go(-1), PageDown: () => go(1)});
  });
  plots[0]?.parentElement.append(keys);
}

function openLinkedCard() {
  const card = document.querySelector("details:target");
  if (card) card.open = true;
}

locateReproducers();
all(".command button").forEach(offerCopy);
all(".chart").forEach(makeReadable);
all(".charts").forEach(shareTabStop);
addEventListener("hashchange", openLinkedCard);
addEventListener("load", openLinkedCard);
