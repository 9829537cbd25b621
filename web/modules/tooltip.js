// Shows a frame's numbers at the pointer.

const GAP = 14;

/** The graph has already put them into its details line, as it listened first. @param {Graph} graph */
export function addTooltip(graph) {
  const tip = byId("tooltip");
  graph.canvas.addEventListener("pointermove", (event) => {
    tip.hidden = graph.nodeAt(event) === undefined || event.pointerType === "touch";
    if (tip.hidden) return;
    tip.children[0].textContent = byId("frame-name").textContent;
    tip.children[1].textContent = byId("frame-numbers").textContent;
    const { clientWidth, clientHeight } = document.documentElement;
    const fitsBelow = event.clientY + GAP + tip.offsetHeight < clientHeight;
    const x = clamp(event.clientX + GAP, 0, clientWidth - tip.offsetWidth - 4);
    const y = Math.max(0, fitsBelow ? event.clientY + GAP : event.clientY - GAP - tip.offsetHeight);
    tip.style.translate = `${x}px ${y}px`;
  });
  const hide = () => (tip.hidden = true);
  for (const type of ["pointerleave", "click", "wheel"]) graph.canvas.addEventListener(type, hide, { passive: true });
  addEventListener("keydown", hide);
}
