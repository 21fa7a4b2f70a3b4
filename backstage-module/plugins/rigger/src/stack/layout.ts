/** Something that may have to follow others. */
export interface Ordered {
  id: string;
  after: string[];
}

export interface Edge {
  from: string;
  to: string;
}

/** For each node, all that it follows, directly or not. Unknown names and cycles are passed over. */
function ancestry(nodes: Ordered[]): Map<string, Set<string>> {
  const after = new Map(nodes.map(node => [node.id, node.after]));
  const known = new Map<string, Set<string>>();
  function visit(id: string): Set<string> {
    const seen = known.get(id);
    if (seen) return seen;
    const all = new Set<string>();
    known.set(id, all);
    for (const earlier of after.get(id) ?? []) {
      if (!after.has(earlier)) continue;
      for (const ancestor of [earlier, ...visit(earlier)]) all.add(ancestor);
    }
    return all;
  }
  nodes.forEach(({ id }) => visit(id));
  return known;
}

/** Orders a layer by where those that its nodes follow stand in the one above, so that few edges cross. */
function untangled<T extends Ordered>(layer: T[], above: T[] = []): T[] {
  function centre({ after }: T): number {
    const places = above.flatMap(({ id }, place) => (after.includes(id) ? place : []));
    return places.reduce((sum, place) => sum + place, 0) / (places.length || 1);
  }
  return [...layer].sort((a, b) => centre(a) - centre(b));
}

/** Groups nodes so that each stands one layer below the last of those that it follows. */
export function layersOf<T extends Ordered>(nodes: T[]): T[][] {
  const layers: T[][] = [];
  let left = nodes;
  while (left.length > 0) {
    const waiting = new Set(left.map(({ id }) => id));
    const free = left.filter(({ after }) => !after.some(id => waiting.has(id)));
    // Rigger refuses a cycle, but a page must not hang on one.
    const layer = free.length > 0 ? free : left;
    layers.push(untangled(layer, layers.at(-1)));
    left = left.filter(node => !layer.includes(node));
  }
  return layers;
}

/** The edges worth drawing: one that a longer path implies is left out. */
export function edgesOf(nodes: Ordered[]): Edge[] {
  const ancestors = ancestry(nodes);
  return nodes.flatMap(({ id, after }) =>
    [...new Set(after)]
      .filter(from => ancestors.has(from))
      .filter(from => !after.some(other => ancestors.get(other)?.has(from)))
      .map(from => ({ from, to: id })),
  );
}

export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** The space between rows and between columns of nodes, in pixels. */
export const GAP = { row: 32, column: 16 };

/**
 * The SVG path of an edge, from the foot of one box to the head of another. Boxes stand in a grid,
 * and the path keeps to the gaps, so that it never seems to lead to a node that it only passes.
 */
export function pathOf(from: Box, to: Box, all: Box[]): string {
  const [startX, startY] = [from.left + from.width / 2, from.top + from.height];
  const [endX, endY] = [to.left + to.width / 2, to.top];
  // It bends towards its end in the gap above that, and arrives upright for the arrow's sake.
  const [above, tip] = [endY - GAP.row, endY - 6];
  const bend = (x: number, y: number) => `V${y}C${x} ${tip} ${endX} ${y} ${endX} ${tip}V${endY}`;

  const blocked = all.some(box => box.left === from.left && box.top > from.top && box.top < to.top);
  if (!blocked) return `M${startX} ${startY}${bend(startX, above)}`;
  const side = to.left > from.left ? 1 : -1;
  const gutter = startX + (side * (from.width + GAP.column)) / 2;
  return `M${startX} ${startY}v6H${gutter}${bend(gutter, above + 10)}`;
}
