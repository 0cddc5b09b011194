/* The few things that SQLite and MariaDB spell differently: X(name, SQLite, MariaDB). In any
 * statement, "{name}" stands for the right one. */
#ifndef MPIACCT_STORE_DIALECT_H
#define MPIACCT_STORE_DIALECT_H

#define MARIADB_TABLE "ENGINE=InnoDB ROW_FORMAT=DYNAMIC CHARSET=binary"

#define DIALECT(X)                                                                                 \
    /* Types. Text holds any bytes but NUL, and compares by them. */                               \
    X("id", "INTEGER PRIMARY KEY", "BIGINT PRIMARY KEY")                                           \
    X("key text", "TEXT", "VARBINARY(" G_STRINGIFY(SQL_KEY_TEXT_MAX) ")")                          \
    X("text", "TEXT", "LONGBLOB")                                                                  \
    X("string", "TEXT", "CHAR CHARACTER SET utf8mb4") /* for CAST in a view */                     \
    X("bytes", "BLOB", "LONGBLOB")                                                                 \
    /* What follows the columns of a table with an {id}, or with another primary key. */           \
    X("numbered", "", MARIADB_TABLE)                                                               \
    X("keyed", "WITHOUT ROWID", MARIADB_TABLE)                                                     \
    /* Around the condition of an index that may leave out the other rows. */                      \
    X("only", "WHERE", "/*")                                                                       \
    X("end only", "", "*/")                                                                        \
    X("add column", "ADD COLUMN", "ADD COLUMN IF NOT EXISTS")                                      \
    X("create view", "CREATE VIEW IF NOT EXISTS", "CREATE OR REPLACE VIEW")                        \
    /* INSERT ... {if key} (a, b) {then set} c = {new}c{end new} */                                \
    X("if key", "ON CONFLICT", "ON DUPLICATE KEY UPDATE /*")                                       \
    X("then set", "DO UPDATE SET", "*/")                                                           \
    X("new", "excluded.", "VALUES(")                                                               \
    X("end new", "", ")")                                                                          \
    X("div", "/", "DIV")                                                                           \
    X("least", "MIN", "LEAST")                                                                     \
    X("greatest", "MAX", "GREATEST")                                                               \
    X("spare bytes",                                                                               \
      "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size",            \
      "SELECT data_free FROM information_schema.tables"                                            \
      " WHERE table_schema = DATABASE() AND table_name = 'pieces'")                                \
    X("empty", "DELETE FROM", "TRUNCATE TABLE")                                                    \
    X("tables", "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'", \
      "SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE()"           \
      " AND table_type = 'BASE TABLE' AND table_name <> 'mpiacct'")                                \
    X("columns of ?", "SELECT name, type FROM pragma_table_info(?)",                               \
      "SELECT column_name, data_type FROM information_schema.columns"                              \
      " WHERE table_schema = DATABASE() AND table_name = ?")

#endif
