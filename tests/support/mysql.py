"""A database of a test's own, on the MySQL or MariaDB server that REACH_TEST_MYSQL names."""

import os
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import pymysql

from reach_daemon.toolbox.own_tools.sql.mysql import connection_options

MYSQL = os.environ.get("REACH_TEST_MYSQL")


class Database:
    def __init__(self):
        self.name = f"test_{uuid.uuid4().hex[:20]}"
        self.address = urlsplit(MYSQL)._replace(path=f"/{self.name}").geturl()
        self._connection = pymysql.connect(**connection_options(MYSQL, Path()), autocommit=True)
        self.execute(f"CREATE DATABASE {self.name} CHARACTER SET utf8mb4")
        self._connection.select_db(self.name)

    def execute(self, statement):
        with self._connection.cursor() as cursor:
            cursor.execute(statement)
            return list(cursor)

    def close(self):
        self.execute(f"DROP DATABASE {self.name}")
        self._connection.close()
