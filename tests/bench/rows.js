// Rows of the tables in docs/speed.md: [figure, measured, target, met].

/** About three significant digits. */
export function number(value) {
  if (!Number.isFinite(value)) return '-';
  const maximumFractionDigits = value >= 100 ? 0 : value >= 10 ? 1 : 2;
  return value.toLocaleString('en-US', { maximumFractionDigits });
}

const verdict = (value, met) => (Number.isFinite(value) ? (met ? 'yes' : '**no**') : '-');
const amount = (value, unit) => (Number.isFinite(value) ? number(value) + unit : '-');

export const figure = (name, value, unit = '') => [name, amount(value, unit), '', ''];
export const atMost = (name, value, bound, unit = '') => [
  name,
  amount(value, unit),
  `≤ ${amount(bound, unit)}`,
  verdict(value, value <= bound),
];
export const atLeast = (name, value, bound, unit = '') => [
  name,
  amount(value, unit),
  `≥ ${amount(bound, unit)}`,
  verdict(value, value >= bound),
];

/** Whether a run of tickd-load met its thresholds, and what it measured. */
export function held(name, report) {
  const { input, deadline, dropped } = report.timings;
  const parts = [
    `CPU ${number(report.figures.server_cpu)}%`,
    input.count && `input p99 ${number(input.p99)} ms`,
    deadline.count && `lateness p99 ${number(deadline.p99)} ms`,
    report.timings.confirm.count && `${number(report.figures.mispredicted)}% mispredicted`,
    `dropped ${number(dropped.max)} ms`,
    report.figures.errors && `${report.figures.errors} errors`,
    report.figures.busy && `${report.figures.busy} busy`,
    report.tester_limit && 'the tester was the limit',
  ];
  return [name, parts.filter(Boolean).join(', '), 'held', verdict(0, report.passed)];
}

/** A cost counts only if the server did all the work it was given. */
export function cost(report, name = 'server_cpu_us') {
  const complete = report?.passed && !(report.figures.server_cpu > 95);
  return complete ? (report.figures[name] ?? NaN) : NaN;
}

export function markdown(headings, rows) {
  const lines = [headings, headings.map(() => '---'), ...rows];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
