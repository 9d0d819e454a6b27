// Runs tickd-load and reads its JSON report.
import { spawn } from 'node:child_process';
import { once } from 'node:events';

/**
 * `command` is the binary, perhaps after a program that starts it. `flags` maps a flag's name to its
 * value, to true, or to a list of values. Gives:
 *   report        a promise of the report, with the exit `status`
 *   phase(name)   a promise that the run has spent a second in that phase
 *   interrupt()   ends the run early, with a report
 *   abandon()     ends it at once, with none
 *   pid
 */
export function startTester(command, url, flags) {
  const args = Object.entries({ ...flags, json: '-' }).flatMap(([name, values]) =>
    [values]
      .flat()
      .flatMap((value) => (value === true ? [`--${name}`] : [`--${name}`, `${value}`])),
  );
  const child = spawn(command[0], [...command.slice(1), ...args, url]);
  const stop = () => child.kill('SIGKILL');
  process.on('exit', stop);
  let [stdout, stderr] = ['', ''];
  child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
  const report = once(child, 'close').then(([status]) => {
    process.off('exit', stop);
    if (!stdout || /Sanitizer|runtime error:/.test(stderr)) throw new Error(stderr.slice(-8000));
    return { ...JSON.parse(stdout), status, terminal: stderr };
  });
  const phase = (name) =>
    new Promise((reached, fail) => {
      const look = () => stderr.includes(`\n${name} `) && reached(child.stderr.off('data', look));
      child.stderr.on('data', look);
      look();
      report.then(() => fail(new Error(`No "${name}" phase.\n${stderr}`)), fail);
    });
  const abandon = () => {
    report.catch(() => {});
    stop();
  };
  return { report, phase, abandon, pid: child.pid, interrupt: () => child.kill('SIGINT') };
}
