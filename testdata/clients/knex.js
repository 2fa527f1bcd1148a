// Runs knex migrations up, uses their tables, and runs them down again.
const knex = require("knex")({client: "mysql2", connection: process.argv[2]});

const migrations = {
	"1_create": {
		up: db => db.schema
			.createTable("users", t => {
				t.increments();
				t.string("email").notNullable().unique();
				t.uuid("token").defaultTo(db.fn.uuid());
				t.boolean("admin").defaultTo(false);
				t.enu("plan", ["free", "paid"]).defaultTo("free");
				t.json("settings");
				t.timestamps(true, true);
			})
			.createTable("posts", t => {
				t.bigIncrements();
				t.integer("user_id").unsigned().notNullable().references("users.id").onDelete("CASCADE");
				t.string("title").index();
				t.text("body");
				t.float("rating");
				t.decimal("price");
				t.binary("cover");
				t.time("at");
			}),
		down: db => db.schema.dropTable("posts").dropTable("users"),
	},
	"2_alter": {
		up: db => db.schema
			.alterTable("posts", t => {
				t.dropIndex("title");
				t.renameColumn("title", "headline");
				t.integer("views").notNullable().defaultTo(0);
				t.dropColumn("cover");
			})
			.alterTable("users", t => t.string("email", 300).notNullable().alter())
			.renameTable("posts", "articles"),
		down: db => db.schema.renameTable("articles", "posts"),
	},
};
const migrationSource = {getMigrations: async () => Object.keys(migrations), getMigrationName: name => name, getMigration: async name => migrations[name]};
const show = value => console.log(JSON.stringify(value));

(async () => {
	await knex.migrate.up({migrationSource});
	show(await knex("users").insert([{email: "a@x.org", settings: JSON.stringify({dark: true})}, {email: "b@x.org", admin: true}]));
	await knex.transaction(async tx => {
		const [id] = await tx("users").insert({email: "c@x.org"});
		await tx("posts").insert({user_id: id, title: "Hi", rating: 4.5, price: 9.99, at: "08:15"});
	});
	await knex("users").insert({email: "a@x.org", plan: "paid"}).onConflict("email").merge(["plan"]);
	show(await knex.migrate.latest({migrationSource}));
	show(await knex("users").select("id", "admin", "plan", "settings", knex.raw("LENGTH(token) AS token")).orderBy("id"));
	show(await knex("articles").join("users", "users.id", "user_id").select("email", "headline", "rating", "price", "at", "views"));
	await knex.migrate.rollback({migrationSource}, true);
	show([await knex.schema.hasTable("users"), await knex.migrate.currentVersion({migrationSource})]);
})().finally(() => knex.destroy());
