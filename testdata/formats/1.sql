-- How 1.backup was made, beside a copy of testdata/demo's files as the import directory.
CREATE TABLE workers (
  employee_id VARCHAR(20) EXTERNAL ID, name TEXT REQUIRED DISPLAY NAME 'Full name', department VARCHAR(40) DEFAULT 'none',
  salary NUMERIC(12,2), bonus CURRENCY, hired DATE FORMAT 'MM/dd/yyyy', manager INSTANCE OF Worker, skills MULTI_INSTANCE OF Skill,
  active BOOLEAN DEFAULT TRUE, wide DECIMAL(38,4) DEFAULT 12345678901234567890.5, rate DOUBLE DEFAULT 0.25,
  seen DATETIME(6) DEFAULT '2024-02-29 01:02:03.000004'
) DISPLAY NAME 'Workers' RETAIN 36500 DAYS;
CREATE CONNECTION hook TYPE WEBHOOK OPTIONS (url = 'http://127.0.0.1:1/');
CREATE DATA CHANGE TASK sync UPSERT INTO workers SOURCE FILE 'changes.csv' INCREMENTAL
  SCHEDULE '0 3 * * *' TIME ZONE 'Europe/Paris' RETRY 1 ON FAILURE NOTIFY hook;
RUN DATA CHANGE INSERT INTO workers SOURCE FILE 'workers.csv' LABEL 'first';
RUN DATA CHANGE TASK sync;
TRUNCATE workers;
UNDO ACTIVITY LAST;
CREATE DATASET raw SOURCE FILE 'changes.csv';
CREATE DATASET names AS SELECT Full_name FROM raw;
PUBLISH DATASET names AS report;
CREATE ROLE staff;
CREATE USER ann IDENTIFIED BY 'pw';
GRANT staff TO ann;
GRANT SELECT ON report TO staff;
CREATE CONNECTION lake TYPE S3 OPTIONS (bucket = 'hr', region = 'eu-west-1', endpoint = 'http://127.0.0.1:1', access_key_id = 'id', secret_access_key = 'secret');
CREATE DATA CHANGE TASK pull UPSERT INTO workers SOURCE CONNECTION lake PATTERN 'in/*.csv' LATEST FILE;
CREATE API CLIENT nightly FOR ann;
