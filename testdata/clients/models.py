"""Makes SQLAlchemy models, uses them, and migrates them with Alembic."""
import datetime
import decimal
import sys

import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import orm

Base = orm.declarative_base()


class Team(Base):
    __tablename__ = "teams"
    id = sa.Column(sa.Integer, primary_key=True)
    name = sa.Column(sa.String(50), nullable=False, unique=True)
    members = orm.relationship("Member", back_populates="team", cascade="all, delete-orphan", order_by="Member.id")


class Member(Base):
    __tablename__ = "members"
    id = sa.Column(sa.BigInteger, primary_key=True)
    team_id = sa.Column(sa.ForeignKey("teams.id"), nullable=False)
    team = orm.relationship("Team", back_populates="members")
    name = sa.Column(sa.Unicode(50), index=True)
    role = sa.Column(sa.Enum("lead", "member"), server_default="member")
    active = sa.Column(sa.Boolean, default=True)
    pay = sa.Column(sa.Numeric(10, 2))
    score = sa.Column(sa.Float)
    profile = sa.Column(sa.JSON)
    photo = sa.Column(sa.LargeBinary)
    starts = sa.Column(sa.Time)
    bio = sa.Column(sa.Text)
    created = sa.Column(sa.DateTime, server_default=sa.func.now())


engine = sa.create_engine(sys.argv[1])
Base.metadata.create_all(engine)
Base.metadata.create_all(engine)
with orm.Session(engine) as session:
    zoe = Member(name="Zoë", pay=decimal.Decimal("10.50"), score=0.5, profile={"a": [1, None]}, photo=b"\x00\xff'", starts=datetime.time(8, 15))
    session.add_all([Team(name="red", members=[zoe, Member(name="Kim", role="lead")]), Team(name="blue", members=[Member(name="Al")])])
    session.commit()
    print(zoe.id, zoe.team.id, zoe.role, zoe.active, zoe.pay, zoe.score, zoe.profile, zoe.photo, zoe.starts, zoe.created is not None)
    zoe.pay += 1
    session.delete(session.query(Team).filter_by(name="blue").one())
    session.commit()
    print([(m.id, m.name, str(m.pay)) for m in session.query(Team).options(orm.joinedload(Team.members)).one().members])

with engine.begin() as connection:
    context = MigrationContext.configure(connection)
    print("differences:", [change[0] for change in compare_metadata(context, Base.metadata) if change[0] != "add_index"])
    op = Operations(context)
    op.add_column("members", sa.Column("level", sa.Integer, nullable=False, server_default="3"))
    op.alter_column("members", "name", new_column_name="full_name", existing_type=sa.Unicode(50), type_=sa.Unicode(80))
    op.drop_index("ix_members_name", "members")
    op.create_unique_constraint("one_name", "members", ["team_id", "full_name"])
    op.drop_column("members", "bio")
    op.rename_table("members", "people")
    connection.execute(sa.text("INSERT INTO people (team_id, full_name) VALUES (1, 'New')"))
    print(connection.execute(sa.text("SELECT id, full_name, level FROM people ORDER BY id")).all())
