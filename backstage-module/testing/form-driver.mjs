// Fills in the create form without a browser, for tests in other languages. It needs Node 24 alone.
//
// Each line of standard input is JSON with `blueprint` (a version, as the API describes it) and,
// optionally, `resource` (to load), `typed` (inputs to enter), `name`, `owner` and `region`. Each
// line of output is the body of the request, or the `problems` that would hold the form back.
import { registerHooks } from 'node:module';

// The sources leave out extensions, as a bundler allows.
registerHooks({
  resolve(specifier, context, next) {
    if (!specifier.startsWith('.')) return next(specifier, context);
    const file = specifier.endsWith('/inputs') ? `${specifier}/index.ts` : `${specifier}.ts`;
    return { ...next(file, context), format: 'module-typescript' };
  },
});
const model = await import('../plugins/rigger-common/src/inputs');
const { ownValue, parseJson } = await import('../plugins/rigger-common/src/json');
const { requestFrom } = await import('../plugins/rigger-common/src/form');

/** Enters a value as a person does: by a field's menu, its Add button, and typing. */
function enter(shape, value) {
  if (value === undefined) return model.UNSET;
  if (value === null) return model.NULL;
  const { is, text } = model.entryOf(shape, value);
  if (is === 'text') return text ? model.typedInto(model.UNSET, text) : model.emptyOf(shape);

  let whole = model.emptyOf(shape);
  const partAt = at => model.partsOf(shape, whole)[at];
  const fixed = shape.kind === 'object' || shape.kind === 'tuple';
  const keys = shape.attributes?.map(({ name }) => name) ?? Object.keys(value);
  keys.forEach((key, at) => {
    if (!fixed) whole = model.withNewPart(shape, whole);
    if (shape.kind === 'map') whole = partAt(at).rename(key);
    whole = partAt(at).set(enter(partAt(at).shape, ownValue(value, key)));
  });
  return whole;
}

function submit({ blueprint, resource, typed = {}, name, owner, region }) {
  const loaded = resource ?? {};
  // What is not typed is read back from its fields too, which an untouched form does not even do.
  const answers = blueprint.variables.map(variable => {
    if (!Object.hasOwn(typed, variable.name)) {
      return [variable.name, model.answerOf(variable, loaded)];
    }
    const entry = enter(model.shapeOf(variable), typed[variable.name] ?? undefined);
    return [variable.name, { entry }];
  });
  // The form keeps its draft as text among the template's parameters.
  const draft = JSON.parse(JSON.stringify(Object.fromEntries(answers)));
  const problems = model.problemsOf(blueprint, loaded, draft);
  if (problems.length > 0) return { problems };

  const { open, secret } = model.exactTexts(blueprint, loaded, draft);
  const form = {
    action: 'apply',
    name: name ?? resource?.name ?? 'example',
    blueprint: blueprint.name,
    owner,
    region,
    loaded: {},
    exact: [open, secret],
  };
  // The scaffolder stores and renders its parameters with plain JSON.
  return requestFrom(JSON.parse(JSON.stringify(form)));
}

// Not `readline`, which also ends a line at U+2028.
let pending = '';
for await (const chunk of process.stdin.setEncoding('utf8')) {
  const lines = (pending + chunk).split('\n');
  pending = lines.pop();
  lines.forEach(answer);
}
answer(pending);

function answer(line) {
  if (line.trim()) process.stdout.write(`${JSON.stringify(submit(parseJson(line)))}\n`);
}
