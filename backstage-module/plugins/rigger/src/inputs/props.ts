import { createContext, type ReactNode } from 'react';
import type { Entry, Fault, Shape } from '@rigger/backstage-plugin-common';
import type { Option } from './controls';

/** One value, at any depth of an input. */
export interface FieldProps {
  /** Its accessible name: the input's title, then the name of each part on the way to it. */
  label: string;
  id?: string;
  describedBy?: string;
  shape: Shape;
  entry: Entry;
  /** It may be left unset, and then has `fallback`. */
  optional?: boolean;
  fallback?: unknown;
  /** It is a part of an input, and not the input itself. */
  nested?: boolean;
  /** Those in it and in its parts, with paths that begin here. */
  faults: Fault[];
  /** What its line begins with, such as a map's key. */
  lead?: ReactNode;
  /** Further entries for its menu. */
  actions?: Action[];
  onChange(entry: Entry): void;
  onRemove?(): void;
}

export type Action = [label: string, act: () => void];

/** What holds for every field of one input. */
export const InputContext = createContext<{
  masked?: boolean;
  /** It is a secret that has a value already. */
  kept?: boolean;
  /** It is a secret that must be entered again. */
  lost?: boolean;
  refused?: boolean;
  choices?: Option[];
  suggestions?: Option[];
}>({});
