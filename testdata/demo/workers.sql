CREATE TABLE workers (
  employee_id VARCHAR(20) EXTERNAL ID,
  name        TEXT REQUIRED DISPLAY NAME 'Full name',
  department  VARCHAR(40),
  salary      NUMERIC(12,2),
  bonus       CURRENCY,
  hired       DATE FORMAT 'MM/dd/yyyy',
  manager     INSTANCE OF Worker,
  skills      MULTI_INSTANCE OF Skill
) DISPLAY NAME 'Workers';

CREATE DATA CHANGE TASK sync_workers UPSERT INTO workers SOURCE UPLOAD;
