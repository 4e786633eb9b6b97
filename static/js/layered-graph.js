// Places the nodes of a dependency graph in columns, each to the right of all that it needs.

const LOOSE_COLUMNS = 4;

/** `needs` maps each name to those that it needs. An edge that others imply is left out. */
export function layOut(needs) {
  const direct = (name) => needs.get(name).filter((other) => needs.has(other));
  const ancestors = new Map();
  const depths = new Map();

  function visit(name) {
    if (ancestors.has(name)) return; // also ends a cycle, which rows of two revisions can form
    const found = new Set();
    ancestors.set(name, found);
    for (const other of direct(name)) {
      visit(other);
      for (const each of [other, ...ancestors.get(other)]) found.add(each);
    }
    depths.set(name, Math.max(-1, ...direct(name).map((other) => depths.get(other) ?? -1)) + 1);
  }

  for (const name of needs.keys()) visit(name);
  const edges = [...needs.keys()].flatMap((name) =>
    direct(name)
      .filter((other) => depths.get(other) < depths.get(name))
      .filter((other) => !direct(name).some((third) => third !== other && ancestors.get(third).has(other)))
      .map((other) => [other, name]),
  );
  const tied = new Set(edges.flat());
  const places = new Map();
  const columns = Map.groupBy([...needs.keys()].filter((name) => tied.has(name)), (name) => depths.get(name));
  for (let column = 0; columns.has(column); column++) {
    // Level with what it needs, as far as there is room.
    const wish = (name) => mean(direct(name).filter((other) => places.has(other)).map((other) => places.get(other).line));
    let line = -1;
    for (const name of columns.get(column).sort((a, b) => wish(a) - wish(b))) {
      line = Math.max(line + 1, Math.floor(wish(name)));
      places.set(name, { column, line });
    }
  }
  const extent = (key) => Math.max(-1, ...[...places.values()].map((place) => place[key])) + 1;
  const below = extent("line");
  for (const [index, name] of [...needs.keys()].filter((each) => !tied.has(each)).entries()) {
    places.set(name, { column: index % LOOSE_COLUMNS, line: below + Math.floor(index / LOOSE_COLUMNS) });
  }
  return { places, edges, columns: extent("column"), lines: extent("line") };
}

const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / (numbers.length || 1);
