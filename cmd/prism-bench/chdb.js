// Runs each statement of its arguments in ClickHouse, and prints its seconds and its result.
const { Session } = require("chdb");

const [dir, ...statements] = process.argv.slice(1);
const session = new Session(dir);
const steps = statements.map((statement) => {
  const start = performance.now();
  const result = session.query(statement, "CSV");
  return { seconds: (performance.now() - start) / 1000, result: result.trim() };
});
session.close();
console.log(JSON.stringify(steps));
