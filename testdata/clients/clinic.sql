-- The database of an application for a veterinary clinic, as its developers would write it for MySQL.
CREATE DATABASE clinic COLLATE utf8mb4_0900_ai_ci;
USE clinic;
SET NAMES utf8mb4;

CREATE TABLE owners (
  id BIGINT UNSIGNED NOT NULL AUTO_INCREMENT PRIMARY KEY,
  public_id CHAR(36) NOT NULL DEFAULT (UUID()),
  email VARCHAR(190) NOT NULL UNIQUE,
  `full name` VARCHAR(100) NOT NULL COMMENT 'as on the owner''s card',
  password_hash BINARY(16),
  is_active BOOLEAN NOT NULL DEFAULT TRUE,
  settings JSON,
  created_at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
  updated_at TIMESTAMP(3) NULL DEFAULT NULL ON UPDATE CURRENT_TIMESTAMP(3),
  KEY by_name (`full name`(20))
) COMMENT 'People who pay';

CREATE TABLE animals (
  id INT AUTO_INCREMENT PRIMARY KEY,
  owner_id BIGINT UNSIGNED NOT NULL,
  mother_id INT,
  name VARCHAR(40) NOT NULL,
  species ENUM('dog', 'cat', 'tortoise') NOT NULL DEFAULT 'dog',
  vaccines SET('rabies', 'distemper', 'flu'),
  born YEAR,
  weight_kg FLOAT,
  neutered BIT(1) NOT NULL DEFAULT b'0',
  photo MEDIUMBLOB,
  notes MEDIUMTEXT,
  FULLTEXT KEY words (notes),
  FOREIGN KEY (owner_id) REFERENCES owners (id) ON DELETE CASCADE,
  FOREIGN KEY (mother_id) REFERENCES animals (id) ON DELETE SET NULL
) ROW_FORMAT = DYNAMIC;

CREATE TABLE visits (
  id INT UNSIGNED AUTO_INCREMENT,
  animal_id INT NOT NULL,
  day DATE NOT NULL DEFAULT (CURRENT_DATE),
  starts TIME NOT NULL,
  fee DECIMAL(8,2) NOT NULL DEFAULT 0,
  follow_up DATE DEFAULT (day + INTERVAL 14 DAY),
  PRIMARY KEY (id),
  UNIQUE KEY slot (day, starts),
  CONSTRAINT fee_is_not_negative CHECK (fee >= 0),
  CONSTRAINT visited FOREIGN KEY (animal_id) REFERENCES animals (id)
) AUTO_INCREMENT = 1000;

CREATE TABLE readings (
  year SMALLINT NOT NULL DEFAULT 0,
  sensor CHAR(4) CHARACTER SET ascii NOT NULL DEFAULT '',
  celsius DOUBLE,
  PRIMARY KEY (year, sensor)
) PARTITION BY RANGE (year) (PARTITION old VALUES LESS THAN (2024), PARTITION rest VALUES LESS THAN MAXVALUE);

CREATE VIEW bills AS
  SELECT o.`full name` AS owner, COUNT(*) AS visits, SUM(v.fee) AS total, GROUP_CONCAT(DISTINCT a.name ORDER BY a.name SEPARATOR ', ') AS animals
  FROM owners o JOIN animals a ON a.owner_id = o.id JOIN visits v ON v.animal_id = a.id
  GROUP BY o.id;
CREATE SQL SECURITY INVOKER VIEW large_bills AS SELECT owner, IF(total > 100, 'large', 'small') AS size FROM bills;

INSERT INTO owners (email, `full name`, password_hash, settings) VALUES
  ('Zoe@example.org', 'Zoë O''Hara', X'00FF275C0A0D1A22808182E2C3FEFDFC', '{"remind": true, "days": [1, 7], "greeting": "héllo \\"you\\""}'),
  ('kim@example.org', '김 😀', NULL, NULL),
  ('gone@example.org', 'Left', NULL, 'null');
DELETE FROM owners WHERE id = 3;
UPDATE owners SET is_active = FALSE WHERE id = 2;
INSERT INTO animals (owner_id, mother_id, name, species, vaccines, born, weight_kg, neutered, photo, notes) VALUES
  (1, NULL, 'Biscuit', 'dog', 'rabies,flu', 2015, 12.5, 1, X'89504E470D0A1A0A00', REPEAT('Eats socks. ', 4000)),
  (1, 1, 'Crumb', 'dog', '', 2021, 3.25, 0, '', 'a\\b\nc; /* d */'),
  (2, NULL, 'élan', 'tortoise', NULL, NULL, NULL, 0, NULL, NULL);
INSERT INTO visits (animal_id, day, starts, fee) VALUES (1, '2024-02-29', '09:30', 80.10), (2, '2024-02-29', '10:00', 45), (3, '2024-03-01', '09:30', 0.05);
INSERT INTO readings VALUES (2023, 'cold', -18.5), (2024, 'ward', 1e-7);
