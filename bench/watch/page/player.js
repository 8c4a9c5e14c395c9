// Plays the frames that gclab recorded. It works nothing out about a heap.
'use strict';
const byId = id => document.getElementById(id);
const movie = JSON.parse(byId('movie').textContent);
const sections = [...document.querySelectorAll('section')];
const lines = [...document.querySelectorAll('#listing li')];
const last = movie.steps.length - 1;
let current = 0, timer = null;

function drawCells(cells) {
  const {columns, left, top, rowHeight, parts} = movie.map;
  const paths = {u: '', f: '', d: '', l: '', c: ''};
  for (let row = 0; row * columns < cells.length; row++) {
    const letters = Array.from(cells.slice(row * columns, (row + 1) * columns), code => parts[code]).join('');
    for (const run of letters.matchAll(/(.)\1*/g))
      paths[run[1]] += `M${left + run.index} ${top + row * rowHeight}h${run[0].length}`;
  }
  return Object.entries(paths).map(([kind, path]) => `<path class='${kind}' d='${path}'/>`).join('');
}

function timelineSpan(section) {
  return section.querySelector('.timeline').viewBox.baseVal.width - movie.timelineLeft;
}

function drawPanel(section, panel, step) {
  const x = movie.timelineLeft + timelineSpan(section) * step.at / movie.end;
  section.querySelector('.cursor').setAttribute('transform', `translate(${x})`);
  const frame = movie.panels[panel].frames[step.frames[panel]];
  if (section.shown === frame) return;
  section.shown = frame;
  section.querySelector('.sentence').textContent = frame.sentence;
  section.querySelector('.cells').innerHTML = frame.cells ? drawCells(frame.cells) : '';
  section.querySelector('.drawing').innerHTML = frame.drawing;
}

function markLine(number) {
  document.querySelector('#listing [aria-current]')?.removeAttribute('aria-current');
  const line = lines[number - 1], listing = byId('listing');
  line?.setAttribute('aria-current', 'step');
  if (line) listing.scrollTop = line.offsetTop - listing.clientHeight * 0.6;
}

function go(index) {
  current = Math.max(0, Math.min(last, index));
  const step = movie.steps[current];
  sections.forEach((section, panel) => drawPanel(section, panel, step));
  markLine(step.line);
  byId('slider').value = current;
  byId('position').textContent = `Step ${current + 1} of ${last + 1}: ${step.position}`;
  byId('slider').setAttribute('aria-valuetext', byId('position').textContent);
}

function entersPause(index) {
  return index > 0 && movie.steps[index].frames.some((frame, panel) =>
    frame !== movie.steps[index - 1].frames[panel] && movie.panels[panel].frames[frame].pause);
}

function setPlaying(plays) {
  clearTimeout(timer);
  // A map lingers on a pause, so that its sentence can be read.
  const lingers = lines.length === 0 && entersPause(current);
  timer = plays ? setTimeout(playOn, movie.stepMs * (lingers ? 4 : 1) / byId('speed').value) : null;
  byId('play').textContent = plays ? 'Stop' : 'Play';
  for (const sentence of document.querySelectorAll('.sentence'))
    sentence.setAttribute('aria-live', plays ? 'off' : 'polite');
}

function playOn() {
  go(current + 1);
  setPlaying(current < last);
}

function togglePlaying() {
  if (timer === null && current === last) go(0);
  setPlaying(timer === null);
}

function stopAt(index) {
  setPlaying(false);
  go(index);
}

function goToPause(direction) {
  let index = current + direction;
  while (index > 0 && index < last && !entersPause(index)) index += direction;
  stopAt(index);
}

function seek(section, event) {
  const timeline = section.querySelector('.timeline');
  const {x} = new DOMPoint(event.clientX, event.clientY).matrixTransform(timeline.getScreenCTM().inverse());
  const at = (x - movie.timelineLeft) / timelineSpan(section) * movie.end;
  const distance = index => Math.abs(movie.steps[index].at - at);
  stopAt(movie.steps.reduce((best, _, index) => distance(index) < distance(best) ? index : best, 0));
}

const back = () => stopAt(current - 1), forward = () => stopAt(current + 1);
const keys = {
  ' ': togglePlaying, ArrowLeft: back, ArrowRight: forward, PageUp: back, PageDown: forward,
  Home: () => stopAt(0), End: () => stopAt(last), n: () => goToPause(1), p: () => goToPause(-1),
};
addEventListener('keydown', event => {
  const action = keys[event.key] ?? keys[event.key.toLowerCase()];
  const isTheControls = event.target.matches?.(event.key === ' ' ? 'button, select' : 'select');
  if (!action || isTheControls || event.ctrlKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  action();
});
byId('back').onclick = back;
byId('next').onclick = forward;
byId('play').onclick = togglePlaying;
byId('pause').onclick = () => goToPause(1);
byId('slider').oninput = event => stopAt(Number(event.target.value));
for (const section of sections) {
  const timeline = section.querySelector('.timeline');
  timeline.onclick = event => seek(section, event);
  timeline.onpointermove = event => event.buttons === 1 && seek(section, event);
}

document.querySelector('nav').hidden = byId('keys').hidden = false;
byId('unscripted').hidden = true;
onhashchange = () => stopAt(/^#\d+$/.test(location.hash) ? location.hash.slice(1) - 1 : movie.start);
onhashchange();
