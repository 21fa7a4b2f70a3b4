import { isBlank, isSame, type Resource } from '@rigger/backstage-plugin-common';
import { useEffect, useRef, useState } from 'react';
import useLatest from 'react-use/esm/useLatest';
import type { Command } from '../data/useCommand';
import { useDebounced } from '../data/useDebounced';
import { useQuery } from '../data/useQuery';
import type { Reload } from '../inputs/Outdated';
import { load, nameOf, unload, type Answers, type Mapping } from './mapping';
import { isOvertaken, withPresentValues } from './present';

interface LoadedAnswers {
  /** The resource whose values the form shows. */
  resource?: Resource;
  /** Whether the answers are in step with the name, or cannot be while Rigger is away. */
  settled: boolean;
  /** The resource has other inputs than the answers were written against. */
  overtaken: boolean;
  loadPresent: Command;
  reload?: Reload;
  answer(parameter: string, value: unknown): void;
}

/** Keeps a form's answers in step with the resource that its name stands for. */
export function useLoadedAnswers(
  mapping: Mapping,
  answers: Answers,
  onChange: (answers: Answers) => void,
): LoadedAnswers {
  const latest = useLatest({ answers, onChange });
  // What the person has answered, which a resource's own values do not replace.
  const [chosen] = useState(() => new Set<string>());
  // What a link or Start Over brought along, which counts as chosen for the name that came with it.
  const [brought] = useState(() => {
    const given = mapping.fields.filter(field => !isSame(answers[field.parameter], field.default));
    return new Set(given.map(field => field.parameter));
  });
  // On the way to web-10 the name is web-1, which must not cost the person their answers.
  const beforeLoading = useRef<Answers>();

  const name = nameOf(answers);
  const paused = useDebounced(name);
  const [reloaded, setReloaded] = useState<{ resource: Resource; reload: Reload }>();
  const lookup = useQuery(
    async rigger => ({ found: paused ? await rigger.findResource(paused) : undefined }),
    [paused],
  );
  const known = paused === name ? lookup.value : undefined;
  const { blueprint = known?.found?.blueprint } = mapping;
  const found = known?.found?.blueprint === blueprint ? known?.found : undefined;
  const again = found && reloaded?.resource.id === found.id ? reloaded : undefined;
  const resource =
    found && again && again.resource.revision >= found.revision ? again.resource : found;
  const overtaken = Boolean(resource && isOvertaken(mapping, answers, resource));

  let wanted = answers;
  const loadedId = answers.rigger_loaded?.id;
  if (known && loadedId && loadedId !== resource?.id) {
    wanted = unload(mapping, answers, beforeLoading.current);
  } else if (resource && !overtaken) {
    wanted = load(mapping, answers, resource, new Set([...chosen, ...brought]));
  }
  const inStep = isSame(wanted, answers);
  useEffect(() => {
    if (inStep) return;
    if (!loadedId) beforeLoading.current = answers;
    else if (!wanted.rigger_loaded?.id) brought.clear();
    onChange(wanted);
  });

  return {
    resource,
    settled: paused === name && Boolean(lookup.value ?? lookup.error) && inStep,
    overtaken,
    reload: again?.reload,
    async loadPresent(rigger) {
      const present = await rigger.findResource(name);
      const { answers: now, onChange: change } = latest.current;
      if (!present || present.id !== now.rigger_loaded?.id) {
        lookup.reload();
        return;
      }
      const { next, reload } = withPresentValues(mapping, now, present);
      setReloaded({ resource: present, reload });
      change(next);
    },
    answer(parameter, given) {
      let next: Answers = { ...latest.current.answers, [parameter]: given };
      const loaded = next.rigger_loaded?.id;
      if (parameter !== 'name') {
        // An edit of a loaded resource is known by what it differs from, and ends with that resource.
        if (!loaded && isBlank(given)) chosen.delete(parameter);
        else if (!loaded) chosen.add(parameter);
      } else if (nameOf(next) !== nameOf(latest.current.answers)) {
        brought.clear();
        next = loaded
          ? unload(mapping, next, beforeLoading.current)
          : { ...next, rigger_loaded: {} };
      }
      latest.current.onChange(next);
    },
  };
}
