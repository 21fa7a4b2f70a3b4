import { useId, useLayoutEffect, useState, type ReactNode } from 'react';
import useMeasure from 'react-use/esm/useMeasure';
import { Link, Text } from '@backstage/ui';
import { makeStyles } from '@material-ui/core/styles';
import { Aside } from '../parts/PagedTable';
import { StatusLabel, toneOf, type AnyStatus } from '../parts/StatusLabel';
import { listed } from '../text/names';
import { edgesOf, GAP, layersOf, pathOf, type Box, type Edge, type Ordered } from './layout';

export interface GraphNode extends Ordered {
  /** Its page, once it has one. */
  href?: string;
  blueprint?: string;
  status?: AnyStatus;
  /** Lesser facts, such as its cost. */
  notes?: ReactNode[];
}

const useStyles = makeStyles({
  // The margin is the gutter of the first column.
  graph: { position: 'relative', marginLeft: GAP.column / 2 + 1 },
  edges: {
    position: 'absolute',
    inset: 0,
    width: '100%',
    height: '100%',
    overflow: 'visible',
    pointerEvents: 'none',
    '& > path': { fill: 'none', stroke: 'var(--bui-fg-secondary)', strokeWidth: 1.25 },
    '& > path[data-lit=true]': { stroke: 'var(--bui-fg-primary)', strokeWidth: 2 },
    '& > path[data-lit=false]': { opacity: 0.15 },
  },
  nodes: {
    display: 'grid',
    gridTemplateColumns: 'repeat(auto-fill, minmax(min(156px, 46%), 1fr))',
    gap: `${GAP.row}px ${GAP.column}px`,
    margin: 0,
    padding: 0,
    listStyle: 'none',
  },
  node: {
    display: 'flex',
    flexDirection: 'column',
    alignItems: 'flex-start',
    gap: 2,
    minWidth: 0,
    padding: 8,
    overflowWrap: 'anywhere',
    border: '1px solid var(--bui-border-2)',
    borderRadius: 'var(--bui-radius-2)',
    '&[data-first=true]': { gridColumnStart: 1 },
    '&[data-tone=secondary]': { borderStyle: 'dashed' },
    '&[data-tone=positive]': { borderColor: 'var(--bui-fg-positive)' },
    '&[data-tone=negative]': { borderColor: 'var(--bui-fg-negative)' },
    '&[data-tone=warning]': { borderColor: 'var(--bui-fg-warning)' },
    '&[data-tone=busy]': { borderColor: 'var(--bui-fg-primary)' },
  },
});

/** Where each node has come to stand, by its id. */
function boxesIn(list: HTMLElement): Map<string, Box> {
  const nodes = [...list.querySelectorAll<HTMLElement>('[data-node]')];
  return new Map(
    nodes.map(({ dataset, offsetLeft, offsetTop, offsetWidth, offsetHeight }) => [
      dataset.node ?? '',
      { left: offsetLeft, top: offsetTop, width: offsetWidth, height: offsetHeight },
    ]),
  );
}

function Edges(props: { edges: Edge[]; boxes: Map<string, Box>; chosen?: string }) {
  const { edges, boxes, chosen } = props;
  const all = [...boxes.values()];
  const arrow = useId();
  return (
    <svg aria-hidden className={useStyles().edges}>
      <marker id={arrow} markerUnits="userSpaceOnUse" overflow="visible">
        <path d="M-4 -6L0 0L4 -6Z" fill="var(--bui-fg-secondary)" />
      </marker>
      {edges.map(({ from, to }) => {
        const [start, end] = [boxes.get(from), boxes.get(to)];
        if (!start || !end) return null;
        return (
          <path
            key={`${from} ${to}`}
            d={pathOf(start, end, all)}
            markerEnd={`url(#${arrow})`}
            data-lit={chosen && (chosen === from || chosen === to)}
          />
        );
      })}
    </svg>
  );
}

/**
 * Members in the order of their making, with an arrow to each from those that it follows. To a
 * screen reader it is a list, in which each says the same in words. Pointing at one, or moving the
 * focus to it, picks out its own arrows.
 */
export function Graph({ nodes }: { nodes: GraphNode[] }) {
  const classes = useStyles();
  const [frame, { width, height }] = useMeasure<HTMLDivElement>();
  const [list, setList] = useState<HTMLElement | null>(null);
  const [boxes, setBoxes] = useState(new Map<string, Box>());
  const [chosen, setChosen] = useState<string>();
  useLayoutEffect(() => {
    if (list) setBoxes(boxesIn(list));
  }, [list, nodes, width, height]);

  const item = ({ id, after, href, blueprint, status, notes }: GraphNode, place: number) => (
    <li
      key={id}
      aria-label={id}
      className={classes.node}
      data-node={id}
      data-first={place === 0}
      data-tone={status && toneOf(status)}
      onPointerEnter={() => setChosen(id)}
      onPointerLeave={() => setChosen(undefined)}
      onFocus={() => setChosen(id)}
      onBlur={() => setChosen(undefined)}
    >
      {href ? (
        <Link href={href} weight="bold">
          {id}
        </Link>
      ) : (
        <Text weight="bold">{id}</Text>
      )}
      {blueprint && <Aside>{blueprint}</Aside>}
      {status && <StatusLabel status={status} />}
      {notes?.map((note, index) => note && <Aside key={index}>{note}</Aside>)}
      {after.length > 0 && <Aside>After {listed(after)}</Aside>}
    </li>
  );
  return (
    <div ref={frame} className={classes.graph}>
      <Edges edges={edgesOf(nodes)} boxes={boxes} chosen={chosen} />
      <ol ref={setList} aria-label="Members" className={classes.nodes}>
        {layersOf(nodes).flatMap(layer => layer.map(item))}
      </ol>
    </div>
  );
}
