// Draws each kernel's trace. Whatever came from the user's program goes in as text, never as markup.
"use strict";

const WIDTH = 920;
const LEFT = 56;
const CELL = (WIDTH - LEFT) / 32;
const SECTOR = 32;
const { traces, kinds, patterns } = JSON.parse(document.getElementById("data").textContent);

// See packing.py.
for (const block of traces.flatMap((trace) => trace.blocks)) {
  block.accesses = block.accesses.map(([kind, warp, first, pattern, cost, missed]) =>
    ({ ...kinds[kind], warp, first, pattern, cost, missed }));
}

function add(parent, tag, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.textContent = text ?? "";
  return parent.appendChild(element);
}

function newPicture(holder, height, description) {
  holder.replaceChildren();
  const viewBox = `0 0 ${WIDTH + 2} ${height}`;
  return add(holder, "svg", { viewBox, role: "img", "aria-label": description });
}

const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const sorted = (numbers) => [...new Set(numbers)].sort((a, b) => a - b);
const laneMiddle = (lane) => LEFT + (lane + 0.5) * CELL;

function lanesOf(access) {
  return patterns[access.pattern].flatMap((step, lane) =>
    step === null ? [] : [{ lane, offset: access.first + step, missed: access.missed >>> lane & 1 }]);
}

function drawLanes(picture, lanes) {
  add(picture, "text", { x: 0, y: 27 }, "lane");
  for (let lane = 0; lane < 32; lane++) {
    const own = lanes.find((each) => each.lane === lane);
    const kind = !own ? "idle" : own.missed ? "missed" : "used";
    add(picture, "text", { x: laneMiddle(lane), y: 11, class: "middle" }, lane);
    add(picture, "rect", { x: LEFT + lane * CELL + 2, y: 16, width: CELL - 4, height: 14, class: kind });
  }
}

function drawLink(picture, { lane, missed }, x) {
  add(picture, "line", { x1: laneMiddle(lane), y1: 30, x2: x, y2: 100, class: missed ? "missed" : "" });
}

function drawSectors(picture, lanes, bytes) {
  const sectors = sorted(lanes.map(({ offset }) => Math.floor(offset / SECTOR)));
  const gaps = sectors.filter((sector, at) => at > 0 && sector !== sectors[at - 1] + 1).length;
  const width = Math.min(8 * CELL, (WIDTH - LEFT) / (sectors.length + 0.4 * gaps));
  const starts = new Map();
  let x = LEFT;
  add(picture, "text", { x: 0, y: 116 }, "sector");
  sectors.forEach((sector, at) => {
    if (at > 0 && sector !== sectors[at - 1] + 1) {
      add(picture, "text", { x: x + 0.2 * width, y: 116, class: "middle" }, "··");
      x += 0.4 * width;
    }
    starts.set(sector, x);
    add(picture, "rect", { x, y: 100, width, height: 24, class: "box" });
    if (at % Math.ceil(45 / width) === 0) {
      add(picture, "text", { x: x + width / 2, y: 139, class: "middle" }, sector);
    }
    x += width;
  });
  for (const each of lanes) {
    const sector = Math.floor(each.offset / SECTOR);
    const start = starts.get(sector) + (each.offset - sector * SECTOR) / SECTOR * width;
    const size = bytes / SECTOR * width;
    const kind = each.missed ? "missed" : "used";
    add(picture, "rect", { x: start + 0.1 * size, y: 103, width: 0.8 * size, height: 18, class: kind });
    drawLink(picture, each, start + size / 2);
  }
}

// The different words that are wanted from one bank pile up below it.
function drawBanks(picture, lanes, bytes) {
  const bankOf = (word) => (word % 32 + 32) % 32;
  const piles = Array.from({ length: 32 }, () => new Set());
  for (const each of lanes) {
    const first = Math.floor(each.offset / 4);
    for (let word = first; word < first + bytes / 4 && !each.missed; word++) {
      piles[bankOf(word)].add(word);
    }
    drawLink(picture, each, laneMiddle(bankOf(first)));
  }
  const height = Math.min(12, 64 / Math.max(...piles.map((pile) => pile.size)));
  add(picture, "text", { x: 0, y: 113 }, "bank");
  add(picture, "text", { x: 0, y: 132 }, "words");
  piles.forEach((pile, bank) => {
    const x = LEFT + bank * CELL;
    add(picture, "rect", { x, y: 100, width: CELL, height: 18, class: "box" });
    add(picture, "text", { x: laneMiddle(bank), y: 113, class: "middle" }, bank);
    for (let level = 0; level < pile.size; level++) {
      const y = 122 + level * height;
      add(picture, "rect", { x: x + 3, y, width: CELL - 6, height: 0.75 * height, class: "used" });
    }
  });
}

function describe(access, lanes) {
  const verb = { load: "load", store: "store", atomic: "atomically update" }[access.verb];
  const missed = lanes.filter((each) => each.missed).length;
  const used = new Set(lanes.filter((each) => !each.missed).map((each) => each.offset)).size * access.bytes;
  const cost = access.space === "shared"
    ? `That has ${count(access.cost, "bank conflict")}.`
    : `That takes ${count(access.cost, "sector")}: ${used} of the ${access.cost * SECTOR} bytes moved are used.`;
  const warning = missed ? ` ${count(missed, "lane")}, dashed and in red, may not go there.` : "";
  return `${count(lanes.length, "lane")} ${verb}${lanes.length === 1 ? "s" : ""} ` +
    `${count(access.bytes, "byte")} each, in ${access.array}. ${cost}${warning}`;
}

function drawAccess(viewer, access) {
  const holder = viewer.querySelector(".access");
  const words = viewer.querySelector(".words");
  if (!access) {
    holder.replaceChildren();
    words.textContent = "This warp touches no memory on this line, in the part that was recorded.";
    return;
  }
  const lanes = lanesOf(access);
  words.textContent = describe(access, lanes);
  const picture = newPicture(holder, access.space === "shared" ? 190 : 145, words.textContent);
  drawLanes(picture, lanes);
  (access.space === "shared" ? drawBanks : drawSectors)(picture, lanes, access.bytes);
}

function drawRounds(holder, block, threads) {
  const [left, right, row] = [150, 60, 16];
  const scale = (WIDTH - left - right) / threads;
  const height = (block.rounds.length + 2) * row;
  const picture = newPicture(holder, height, "The threads that touch memory in each round");
  add(picture, "text", { x: left, y: 11 }, "thread 0");
  add(picture, "text", { x: WIDTH - right, y: 11, class: "end" }, threads - 1);
  add(picture, "text", { x: WIDTH, y: 11, class: "end" }, "active");
  block.rounds.forEach(({ line, runs }, at) => {
    const y = (at + 1) * row;
    let [thread, busy] = [0, 0];
    add(picture, "text", { x: 0, y: y + 11 }, line ? `to the barrier, line ${line}` : "to the end");
    for (const [state, length] of runs) {
      const shape = { x: left + thread * scale, y, width: length * scale, height: row - 3 };
      add(picture, "rect", { ...shape, class: { "#": "used", ".": "idle", " ": "missed" }[state] });
      thread += length;
      busy += state === "#" ? length : 0;
    }
    add(picture, "text", { x: WIDTH, y: y + 11, class: "end" }, busy);
  });
  if (block.barriers >= block.rounds.length) {
    const more = count(block.barriers + 1 - block.rounds.length, "more round");
    add(picture, "text", { x: 0, y: height - 3 }, `and ${more}`);
  }
}

function offer(select, labels) {
  const chosen = Math.max(0, Math.min(select.selectedIndex, labels.length - 1));
  select.replaceChildren(...labels.map((label) => new Option(label)));
  select.selectedIndex = chosen;
}

function setUp(section, trace) {
  const viewer = section.querySelector(".viewer");
  const [lineChoice, blockChoice, warpChoice, accessChoice] = viewer.querySelectorAll("select");
  const buttons = [...section.querySelectorAll("button[data-site]")];
  const threads = trace.block[0] * trace.block[1] * trace.block[2];

  function redraw() {
    const block = trace.blocks[blockChoice.selectedIndex];
    const site = Number(buttons[lineChoice.selectedIndex]?.dataset.site);
    const accesses = block.accesses.filter((each) => each.site === site && each.warp === warpChoice.selectedIndex);
    buttons.forEach((button, at) => button.setAttribute("aria-pressed", at === lineChoice.selectedIndex));
    offer(accessChoice, accesses.map((each, at) => `${at + 1}: ${each.space} ${each.verb}`));
    drawAccess(viewer, accesses[accessChoice.selectedIndex]);
    if (section.querySelector(".rounds")) {
      drawRounds(section.querySelector(".rounds"), block, threads);
    }
  }

  offer(lineChoice, buttons.map((button) => button.dataset.label));
  offer(blockChoice, trace.blocks.map(({ index }, at) => `${index} (the ${at ? "last" : "first"})`));
  offer(warpChoice, Array.from({ length: Math.ceil(threads / 32) }, (_, warp) =>
    `${warp} (threads ${32 * warp} to ${Math.min(32 * warp + 31, threads - 1)})`));

  // Start at an access that went wrong, or else at the dearest one.
  const worth = (each) => (each.missed ? 1000 : 0) + each.cost * (each.space === "shared" ? 2 : 4 / each.bytes);
  const all = trace.blocks.flatMap((block, at) => block.accesses.map((access) => ({ access, at })));
  const start = all.reduce((best, each) => worth(each.access) > worth(best.access) ? each : best, all[0]);
  if (start) {
    const { site, warp } = start.access;
    lineChoice.selectedIndex = Math.max(0, buttons.findIndex((button) => Number(button.dataset.site) === site));
    blockChoice.selectedIndex = start.at;
    warpChoice.selectedIndex = warp;
    redraw();
    accessChoice.selectedIndex = trace.blocks[start.at].accesses
      .filter((each) => each.site === site && each.warp === warp).indexOf(start.access);
  }
  viewer.addEventListener("change", redraw);
  buttons.forEach((button, at) => button.addEventListener("click", () => {
    lineChoice.selectedIndex = at;
    redraw();
    viewer.scrollIntoView({ block: "nearest" });
  }));
  redraw();
}

document.querySelectorAll("section[data-trace]").forEach((section) => setUp(section, traces[section.dataset.trace]));
