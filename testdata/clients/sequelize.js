// Makes Sequelize models, uses them, and has Sequelize alter their tables.
const {Sequelize, DataTypes} = require("sequelize");

const db = new Sequelize(process.argv[2], {logging: false});
const Author = db.define("Author", {name: {type: DataTypes.STRING, allowNull: false, unique: true}, active: {type: DataTypes.BOOLEAN, defaultValue: true}});
const Book = db.define("Book", {
	title: DataTypes.STRING, price: DataTypes.DECIMAL(8, 2), rating: DataTypes.FLOAT, kind: DataTypes.ENUM("novel", "essay"), facts: DataTypes.JSON, printed: DataTypes.DATEONLY,
}, {paranoid: true, indexes: [{fields: ["title"]}]});
const Tag = db.define("Tag", {id: {type: DataTypes.UUID, defaultValue: DataTypes.UUIDV4, primaryKey: true}, label: DataTypes.STRING});
Author.hasMany(Book);
Book.belongsTo(Author);
Book.belongsToMany(Tag, {through: "BookTags"});
const show = value => console.log(JSON.stringify(value));

(async () => {
	await db.sync({force: true});
	await db.sync();
	const zoe = await Author.create({name: "Zoë", Books: [{title: "One", price: 9.5, rating: 4.5, kind: "essay", facts: {pages: 90}, printed: "2024-02-29"}]}, {include: Book});
	const more = await Book.bulkCreate([{title: "Two", AuthorId: zoe.id}, {title: "Three", AuthorId: zoe.id}]);
	await more[0].addTag(await Tag.create({label: "new"}));
	await more[1].destroy();
	const [kim, made] = await Author.findOrCreate({where: {name: "Kim"}});
	show([zoe.id, more.map(book => book.id), kim.id, made]);

	await db.sync({alter: true});
	const books = await Book.findAll({include: [Author, Tag], order: ["id"], limit: 5});
	show(books.map(b => [b.title, b.price, b.rating, b.kind, b.facts, b.printed, b.Author.name, b.Author.active, b.Tags.map(tag => tag.label)]));
	await db.drop();
	show(await db.getQueryInterface().showAllTables());
})().finally(() => db.close());
