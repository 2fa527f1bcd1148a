-- How 4.backup was made.
CREATE TABLE `Pay Slips` (
  id INT AUTO_INCREMENT PRIMARY KEY, `Worker Name` VARCHAR(20) COLLATE utf8mb4_0900_ai_ci UNIQUE, grade ENUM('low', 'high'),
  facts JSON, photo VARBINARY(4), starts TIME, active TINYINT(1) DEFAULT 1, twice INT DEFAULT (CHAR_LENGTH(`Worker Name`) * 2)
) RETAIN 36500 DAYS;
INSERT INTO `Pay Slips` (`Worker Name`, grade, facts, photo, starts) VALUES
  ('Ann', 'high', '{"a": 1}', X'00FF', '09:30:00'), ('Bo', 'low', NULL, NULL, NULL), ('Cy', 'low', NULL, NULL, NULL);
ERASE FROM `Pay Slips` WHERE id = 3;
CREATE USER ann PASSWORD UNSET;
GRANT SELECT ON `Pay Slips` TO ann;
CREATE ROW POLICY own ON `Pay Slips` USING (grade = 'high');
CREATE MASK no_photo ON `Pay Slips` (photo) AS (NULL);
