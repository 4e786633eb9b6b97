// Users' text reaches the page only through textContent, so it can never become markup.

export const byId = (id) => document.getElementById(id);

export const copyOf = (templateId) => byId(templateId).content.cloneNode(true);

/** Leaves equal text alone, so that a selection in it survives. */
export function setText(element, value) {
  const text = String(value ?? "");
  if (element.textContent !== text) element.textContent = text;
}

/** Sets the text of each `data-slot` that `values` names. */
export function fill(element, values) {
  for (const [slot, value] of Object.entries(values)) {
    setText(element.querySelector(`[data-slot="${slot}"]`), value);
  }
}

const keyedChildren = new WeakMap();

/**
 * Makes the container's children match `items`, each `{key, template, draw}`.
 * An element lives as long as its key, so focus and scrolling are not disturbed.
 */
export function reconcile(container, items) {
  const before = keyedChildren.get(container) ?? new Map();
  const after = new Map(
    items.map(({ key, template }) => [key, before.get(key) ?? copyOf(template).firstElementChild]),
  );
  for (const [key, element] of before) if (!after.has(key)) element.remove();
  let next = container.firstElementChild;
  for (const { key, draw } of items) {
    const element = after.get(key);
    draw(element);
    if (element === next) next = next.nextElementSibling;
    else container.insertBefore(element, next);
  }
  keyedChildren.set(container, after);
}

/** However often it is called, `draw` runs once, before the next frame. */
export function oncePerFrame(draw) {
  let isPending = false;
  return () => {
    if (isPending) return;
    isPending = true;
    requestAnimationFrame(() => {
      isPending = false;
      draw();
    });
  };
}
