import { edgesOf, GAP, layersOf, pathOf, type Edge, type Ordered } from './layout';

const nodesOf = (after: Record<string, string[]>) =>
  Object.entries(after).map(([id, earlier]) => ({ id, after: earlier }));
const idsOf = (layers: Ordered[][]) => layers.map(layer => layer.map(({ id }) => id));

function randomStack(seed: number): Ordered[] {
  let state = seed;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const ids = Array.from({ length: 50 }, (_, index) => `m${index}`);
  const nodes = ids.map((id, at) => ({ id, after: ids.slice(0, at).filter(() => random() < 0.1) }));
  return nodes.reverse();
}

function reachedFrom(start: string, edges: Edge[]): Set<string> {
  const reached = new Set([start]);
  for (const id of reached) edges.filter(e => e.from === id).forEach(e => reached.add(e.to));
  return reached;
}

it('puts a member below the last of those that it follows, and draws no implied edge', () => {
  const nodes = nodesOf({ role: ['db', 'network'], db: ['network'], network: [], queue: ['gone'] });
  expect(idsOf(layersOf(nodes))).toEqual([['network', 'queue'], ['db'], ['role']]);
  expect(edgesOf(nodes)).toEqual([
    { from: 'db', to: 'role' },
    { from: 'network', to: 'db' },
  ]);
});

it('shows every member of a cycle', () => {
  const nodes = nodesOf({ a: ['b'], b: ['a'], c: [] });
  expect(idsOf(layersOf(nodes))).toEqual([['c'], ['a', 'b']]);
  expect(() => edgesOf(nodes)).not.toThrow();
});

it.each([1, 2, 3, 4, 5])('keeps every order among 50 members, with seed %d', seed => {
  const nodes = randomStack(seed);
  const layers = idsOf(layersOf(nodes));
  const edges = edgesOf(nodes);
  const layerOf = (id: string) => layers.findIndex(layer => layer.includes(id));
  expect(layers.flat()).toHaveLength(50);
  for (const { id, after } of nodes) {
    expect(layerOf(id)).toBe(Math.max(-1, ...after.map(layerOf)) + 1);
    for (const earlier of after) expect(reachedFrom(earlier, edges)).toContain(id);
  }
});

it('leads an edge straight down, or between two columns if a node is in its way', () => {
  const box = (column: number, row: number) => ({
    left: column * (100 + GAP.column),
    top: row * (50 + GAP.row),
    width: 100,
    height: 50,
  });
  const [from, to] = [box(0, 0), box(1, 2)];
  expect(pathOf(from, to, [from, to, box(1, 1)])).not.toContain('H');
  expect(pathOf(from, to, [from, to, box(0, 1)])).toContain(`H${100 + GAP.column / 2}V`);
});
