// Files as people save them, and files that must be refused.
#define _POSIX_C_SOURCE 200809L
#include "read_bytes.h"
#include "tap.h"

#include <string.h>

typedef struct Example {
    const char *name;
    const char *bytes;
    size_t length;
    // Rows as "label=1 2|label=3 4"; or "!" and then part of the message.
    const char *expected;
    ReadOptions options;
    const char *file;
} Example;

#define EXAMPLE(title, text, ...)                                                                  \
    {.name = (title), .bytes = (text), .length = sizeof(text) - 1, .expected = __VA_ARGS__}
#define DROP(list) .options.drop_columns = (list)
#define ASKS_HEADER "!--header yes or --header no"
#define NPY(length, dict) "\x93NUMPY\x01\x00" length "\x00" dict

static const Example EXAMPLES[] = {
    EXAMPLE("spaces", "  1  2\n3\t 4", "1 2|3 4"),
    EXAMPLE("commas with spaces", "1, -2.5e1 ,+.5\n3,4.,5\n", "1 -25 0.5|3 4 5"),
    EXAMPLE("one column", "x\n1.5\n2\n", "1.5|2"),
    EXAMPLE("one row", "1,2,3", "1 2 3"),
    EXAMPLE("decimal commas", "1,5;2\n3;4,25\n", "1.5 2|3 4.25"),
    EXAMPLE("decimal commas, spaces", "1,5 2,5\n3,5 4,5\n", "1.5 2.5|3.5 4.5"),
    EXAMPLE("decimal commas, quoted", "\"1,5\",\"2\"\n\"3\",\"4,5\"\n", "1.5 2|3 4.5"),
    EXAMPLE("decimal commas, one column", "1,5\n2,5\n", "1.5|2.5", .options.decimal_mark = ','),
    EXAMPLE("thousands", "\"1,234.5\",2\n3,4\n", "1234.5 2|3 4"),
    EXAMPLE("thousands points", "1.234,5;2\n3;4\n", "1234.5 2|3 4"),
    EXAMPLE("thousands or decimals", "1\t2\n1,234\t5\n", "!f:2: a comma"),
    EXAMPLE("thousands, as told", "1\t2\n1,234\t5\n", "1 2|1234 5", .options.decimal_mark = '.'),
    EXAMPLE("two decimal marks", "1,5;2\n1.234;4\n", "!f:2: '1.234' has another decimal mark"),
    EXAMPLE("BOM, CRLF, blank rows",
            "\xef\xbb\xbf"
            "1,2,\r\n\r\n,,\r\n3,4,\r\n",
            "1 2|3 4"),
    EXAMPLE("CR alone", "1,2\r3,4\r", "1 2|3 4"),
    EXAMPLE("UTF-16", "\xff\xfe\xe9\0,\0001\0\n\0=\xd8\0\xde,\0002\0", "é=1|😀=2"),
    EXAMPLE("UTF-16, big-endian, no BOM", "\0001\0 \0002\0\n", "1 2"),
    EXAMPLE("title and header", "Results 2024\nsep=;\nx;y\nm;kg\n1;2\n", "1 2"),
    EXAMPLE("title in a file with spaces", "Results 2024\n1 2 3\n", "1 2 3"),
    EXAMPLE("details above the header", "Version,1.2\nname,x,y\na,1,2\n", "a=1 2"),
    EXAMPLE("comments", "# 9 9\n1 2\n% note\n3 4\n", "1 2|3 4"),
    EXAMPLE("pandas' header", "0,1,2\n0.5,1.0,2.0\n", "0.5 1 2"),
    EXAMPLE("pandas' index", ",0,1\n7,5,6\n3,8,9\n", "5 6|8 9"),
    EXAMPLE("R's row names", "\"\",\"V1\",\"V2\"\n\"1\",5,6\n\"2\",8,9\n", "5 6|8 9"),
    EXAMPLE("0 1 2 as a row", "0,1,2\n3,4,5\n", "0 1 2|3 4 5"),
    EXAMPLE("0 to 7 in doubt", "0,1,2,3,4,5,6,7\n5,5,5,5,5,5,5,5\n", "!--header yes"),
    EXAMPLE("header, as told", "2020,2021\n1,2\n", "1 2", .options.header = HEADER_YES),
    EXAMPLE("no header, as told", "0,1\n0.5,1.5\n", "0 1|0.5 1.5", .options.header = HEADER_NO),
    EXAMPLE("whole numbers that count, with no header", "0,0,0\n1,1,1\n2,2,0\n3,0,1\n",
            "0 0 0|1 1 1|2 2 0|3 0 1"),
    EXAMPLE("an empty first column", ",1,2\n,3,4\n", "1 2|3 4"),
    EXAMPLE("labels", "name,x,y\n\"a, \"\"b\"\"\",1,2\nc d,3,4\n", "a, \"b\"=1 2|c d=3 4"),
    EXAMPLE("labels ending in numbers", "item 1\t5\t6\nitem 2\t7\t8\n", "item 1=5 6|item 2=7 8"),
    EXAMPLE("labels like comments", "#f00,1,2\n#0f0,3,4\n", "#f00=1 2|#0f0=3 4"),
    EXAMPLE("labels last", "1,2,a\n3,4,b\n", "a=1 2|b=3 4", .options.label_column = LABELS_LAST),
    EXAMPLE("numbers as labels", "7,1\n8,2\n", "7=1|8=2", .options.label_column = LABELS_FIRST),
    EXAMPLE("labels last, untold", "1,2,a\n3,4,b\n", "!--label-column last"),
    EXAMPLE("GloVe",
            "1990 0.5 1.5\n, 2.5 3.5\n\" 4.5 5.5\n# 6.5 7.5\n. . . 8.5 9.5\nnan 1.5 1.5\n"
            "route 66 2.5 2.5\nthe 0 1\n",
            "1990=0.5 1.5|,=2.5 3.5|\"=4.5 5.5|#=6.5 7.5|. . .=8.5 9.5|nan=1.5 1.5|"
            "route 66=2.5 2.5|the=0 1"),
    EXAMPLE("GloVe, mostly numerals", "1 .5 .5\n2 1.5 .5\nthe .5 .5\n",
            "1=0.5 0.5|2=1.5 0.5|the=0.5 0.5"),
    EXAMPLE("a word among decimals", "1.5 .5 .5\n2 1.5 .5\nthe .5 .5\n", "!f:3: 'the'"),
    EXAMPLE("a title as wide as a row", "Report, 2024\nx,y\n1,2\n3,4\n", "1 2|3 4"),
    EXAMPLE("a title that starts with a number", "2024 results\n1 2 3\n", "!--header yes"),
    EXAMPLE("GloVe with --dim", "a 1 2\nb 3 4\n", "a=1 2|b=3 4", .options.dim = 2),
    EXAMPLE("GloVe, too long a row", "a .1 .2\nb .1 .2 .3\nc .1 .2\n", "!f:2: this row has 3"),
    EXAMPLE("GloVe, a short first row", "a .1\nb .1 .2\nc .1 .2\n", "!f:1: this row has 1"),
    EXAMPLE("word2vec", "2 3\n</s> 1 2 3 \nthe 4 5 6 \n", "</s>=1 2 3|the=4 5 6"),
    EXAMPLE("word2vec of numbers", "2 2\n17 .5 .5\n4 1 2\n", "17=0.5 0.5|4=1 2"),
    EXAMPLE("word2vec, too few rows", "9 2\na 1 2\n", "!f:1: the header claims 9 rows"),
    EXAMPLE("word2vec, too few columns", "1 300\na 1 2\n", "!f:2: this row has 2"),
    EXAMPLE("two columns, not word2vec", "2 1\n3 4\n5 6\n", "2 1|3 4|5 6"),
    EXAMPLE("a bare stream", "1 2\n3 4 5\n\n6", "1 2 3|4 5 6", .options.dim = 3),
    EXAMPLE("a bare stream, cut short", "1 2 3\n4\n", "!f:2: its 4 numbers", .options.dim = 3),
    EXAMPLE("empty", "", "!empty"),
    EXAMPLE("blank", " \n\n", "!empty"),
    EXAMPLE("header alone", "x,y\n", "!no rows of numbers"),
    EXAMPLE("ragged", "1,2,3\n4,5\n6,7,8\n", "!f:2: this row has 2"),
    EXAMPLE("ragged at the top", "1,2\n3,4,5\n6,7,8\n", "!f:1: this row has 2"),
    EXAMPLE("ragged at the top, with spaces", "1 2\n3 4 5\n6 7 8\n", "!f:1:"),
    EXAMPLE("a gap", "1,2,3\n4,,6\n", "!f:2: column 2 is empty"),
    EXAMPLE("a gap, with tabs", "1\t2\t3\n4\t\t6\n", "!f:2: column 2 is empty"),
    EXAMPLE("NaN in the first row", "nan,NaN\n1,2\n", "!f:1: 'nan' in column 1 is NaN"),
    EXAMPLE("a word in the first row", "1,x,y\n1,2,3\n", "!f:1: 'x' in column 2"),
    EXAMPLE("a word in the first column", "1,2\nx,4\n5,6\n", "!f:2: 'x' in column 1"),
    EXAMPLE("a word in the first cell", "x,2\n3,4\n5,6\n", "!f:1: 'x' in column 1"),
    EXAMPLE("a failed cell", "1,2\n#DIV/0!,4\n5,6\n", "!f:2: '#DIV/0!'"),
    EXAMPLE("a failed first cell", "#N/A,2\n3,4\n5,6\n", "!f:1: '#N/A'"),
    EXAMPLE("a failed first cell, with a mark", "#REF!,2\n3,4\n5,6\n", "!f:1: '#REF!'"),
    EXAMPLE("hexadecimal", "1,2\n3,0x10\n", "!f:2: '0x10'"),
    EXAMPLE("infinity", "1,2\n3,-inf\n", "!f:2: '-inf' in column 2 is infinite"),
    EXAMPLE("too large", "1,2\n3,1e30\n", "!beyond the limit"),
    EXAMPLE("a total", "a,1,2\nb,3,4\nTotal,4,6\n", "!f:3: the last row is the total"),
    EXAMPLE("a line break in a label", "\"a\nb\",1,2\nc,3,4\n", "!line break"),
    EXAMPLE("binary", "ab\0\0\0cd", "!NUL"),
    EXAMPLE("gzip", "\x1f\x8b\x08\0", "!gzip"),
    EXAMPLE("beyond memory", "1 2 3", "!memory", .options.memory_limit = 2),

    // Numbers as the names of columns.
    EXAMPLE("0 1 2 over whole numbers", "0,1,2\n4,9,7\n", ASKS_HEADER),
    EXAMPLE("0 1 2 over 1 2 3", "0,1,2\n1,2,3\n4,5,6\n", ASKS_HEADER),
    EXAMPLE("0 1 2 with spaces", "0 1 2\n1.5 2.5 3.5\n", ASKS_HEADER),
    EXAMPLE("a series", "0\n1.5\n2.5\n", ASKS_HEADER),
    EXAMPLE("1 2 3 over fractions", "1,2,3\n1.5,2.5,3.5\n", ASKS_HEADER),
    EXAMPLE("years", "land,2021,2020\nPeru,5,7\n", ASKS_HEADER),
    EXAMPLE("years, as told", "year,2020,2021\nland,,\nPeru,5,7\n", "Peru=5 7",
            .options.header = HEADER_YES),
    EXAMPLE("years in every row", "1990,2001\n1985,1999\n", "1990 2001|1985 1999"),
    EXAMPLE("fractions as names", "0.5,1.0,1.5\n0.25,0.13,0.77\n", ASKS_HEADER),
    EXAMPLE("fractions over whole numbers", "0.5,1.0,1.5\n4,9,7\n", ASKS_HEADER),
    EXAMPLE("only the label has a name", "5,9,y\n1,2,0\n3,4,1\n", ASKS_HEADER,
            .options.label_column = LABELS_LAST),
    EXAMPLE("1 2 3 and the label's name", "1,2,3,label\n4,9,7,cat\n", ASKS_HEADER,
            .options.label_column = LABELS_LAST),
    EXAMPLE("only a column left out has a name", "n,0.5\n0,7\n1,4\n", ASKS_HEADER, DROP("1")),
    EXAMPLE("numbers beside an index", ",0.5,1.0\n0,5,6\n1,7,8\n", "5 6|7 8"),
    EXAMPLE("numbers beside an index, with spaces", " 0 1\nx 5 6\n", "x=5 6"),
    EXAMPLE("numbers beside an index, or a gap", ",2,3\n4,5,6\n7,8,9\n", ASKS_HEADER),
    EXAMPLE("a gap below the names", "a,b,c\n,1,2\n4,5,6\n", "!f:2: column 1 is empty"),
    EXAMPLE("two levels of names", ",A,A\n,0,1\n0,5,6\n1,7,8\n", "5 6|7 8"),
    EXAMPLE("a table in steps", "0,1\n7,1\n14,1\n", "0 1|7 1|14 1"),
    EXAMPLE("small whole numbers", "1,2,3\n9,4,7\n5,5,0\n", "1 2 3|9 4 7|5 5 0"),
    EXAMPLE("the origin first", "0,0\n1.5,2.5\n", "0 0|1.5 2.5"),

    // Columns that number the rows.
    EXAMPLE("an index and no header", "0,1.5,2.5\n1,3.5,4.5\n", "!--drop-columns 1,"),
    EXAMPLE("an index, left out", "0,1.5\n1,3.5\n", "1.5|3.5", DROP("1")),
    EXAMPLE("not an index, as told", "0,1.5\n1,3.5\n", "0 1.5|1 3.5", DROP("none")),
    EXAMPLE("an index as the label", "id,x\n7,1.5\n8,3.5\n", "7=1.5|8=3.5",
            .options.label_column = LABELS_FIRST),
    EXAMPLE("an index of whole numbers", "a,b,c\n0,5,6\n1,8,9\n2,4,4\n", "!--drop-columns a,"),
    EXAMPLE("a shuffled index", "7,.5,.5\n3,.5,.5\n9,.5,.5\n", "!--drop-columns 1,"),
    EXAMPLE("classes first", "7,.5,.5\n3,.5,.5\n7,.5,.5\n", "7 0.5 0.5|3 0.5 0.5|7 0.5 0.5"),
    EXAMPLE("x and y", "0,5\n1,3\n2,9\n", "0 5|1 3|2 9"),
    EXAMPLE("a named index", "n,a\n5,1\n6,7\n7,2\n", "!--drop-columns n,"),
    EXAMPLE("identifiers anywhere", "userId,a,item_id,width\n9,1,4,2\n",
            "!--drop-columns userId,item_id, or"),
    EXAMPLE("an identifier, with --dim", "id,a,b\n1,5,6\n2,7,8\n", "!--drop-columns id,",
            .options.dim = 2),
    EXAMPLE("an index of two levels", ",,a\n0,0,2\n0,1,3\n", "!--drop-columns 2,"),
    EXAMPLE("an index of fractions", ",a\n0.5,2\n1.5,3\n", "!--drop-columns 1,"),
    EXAMPLE("an index of words, and labels", ",0,y\nr,5,cat\ns,6,dog\n", "cat=5|dog=6",
            .options.label_column = LABELS_LAST),
    EXAMPLE("R's write.table", "\"a\" \"b\"\n\"1\" 5 6\n\"2\" 8 9\n", "1=5 6|2=8 9"),
    EXAMPLE("R's write.table, labels last", "\"a\" \"y\"\n\"1\" 5 \"u\"\n\"2\" 8 \"v\"\n",
            "u=5|v=8", .options.label_column = LABELS_LAST),
    EXAMPLE("R's write.table, unquoted", "a b\n1 1 4\n2 2 5\n", "!--drop-columns 1,"),
    EXAMPLE("R's round trip", "\"\",\"X\",\"a\"\n\"1\",1,6.5\n\"2\",2,9.5\n", "!--drop-columns X,"),
    EXAMPLE("queries as wide as the base", "0,1.5\n1,3.5\n", "0 1.5|1 3.5",
            .options.unlabelled_dim = 2),

    // Leaving columns out.
    EXAMPLE("numbers, ranges and names", "a,b,c,d,e,f g,h,i\n1,2,3,4,5,6,7,8\n", "2 5",
            DROP("1,3-4,f g,7-")),
    EXAMPLE("mostly words", "name,city,land,a,s\nx,y,z,1,u\nw,y,z,2,v\n", "x=1|w=2",
            DROP("city,land,s")),
    EXAMPLE("a word names its column", "a,city,b\n1,x,2\n", "!--drop-columns city"),
    EXAMPLE("the label is of those kept", "a,y,note\n1,u,v\n", "u=1", DROP("note"),
            .options.label_column = LABELS_LAST),
    EXAMPLE("a column that is often empty", "a,b,note\n1,2,\n3,4,x\n5,6,\n", "!--drop-columns"),
    EXAMPLE("that column, left out", "a,b,note\n1,2,\n3,4,x\n5,6,\n", "1 2|3 4|5 6", DROP("note")),
    EXAMPLE("NaN, left out", "1,nan,2\n3,,4\n", "1 2|3 4", DROP("2")),
    EXAMPLE("ragged, though left out", "1,2,3\n4,5\n6,7,8\n", "!f:2: this row", DROP("1")),
    EXAMPLE("a name beside an index, with spaces", " a b\n0 5 6\n1 7 8\n", "6|8", DROP("a")),
    EXAMPLE("a column of word2vec", "1 3\nx 1 2 3\n", "x=1 3", DROP("3")),
    EXAMPLE("no such name", "a,b\n1,2\n", "!'c', but the header has no such name", DROP("c")),
    EXAMPLE("a name and no header", "1,2\n", "!the file has no header", DROP("a")),
    EXAMPLE("queries may lack a name", "a,b\n1,2\n", "1 2", DROP("id"),
            .options.unlabelled_dim = 2),
    EXAMPLE("column 0", "1,2\n", "!from 1 to 2", DROP("0")),
    EXAMPLE("beyond the last column", "1,2\n", "!from 1 to 2", DROP("2-99999999999999999999")),
    EXAMPLE("a backward range", "1,2\n", "!has 2-1", DROP("2-1")),
    EXAMPLE("every column", "1,2\n", "!leaves none", DROP("1-")),
    EXAMPLE("columns of bvecs", "\4\0\0\0\1\2\3\4\4\0\0\0\5\6\7\x8", "2=4|6=8", DROP("1,3"),
            .file = "f.bvecs", .options.label_column = LABELS_FIRST),

    // Lists in cells.
    EXAMPLE("a list that passes for a label", "e,y\n\"[0.5, 1.5]\",0\n",
            "!f:2: a cell holds a list"),
    EXAMPLE("an array over two lines",
            ",e\n0,\"[0.5 1.5 2.5\n 3.5 4.5]\"\n1,\"[0.5 1.5 2.5\n 3.5 4.5]\"\n", "!brackets"),
    EXAMPLE("a tuple", "t\te\na\t(0.5, 1.5, 2.5)\n", "!brackets"),
    EXAMPLE("a list, left out", "e,y\n\"[0.5, 1.5]\",7\n", "7", DROP("e")),
    EXAMPLE("intervals as labels", "\"(0, 5]\",1\n\"(5, 9]\",2\n", "(0, 5]=1|(5, 9]=2"),
    EXAMPLE("brackets as words", "[ .5 .5\n[1] .5 .5\n", "[=0.5 0.5|[1]=0.5 0.5"),

    EXAMPLE("fvecs", "\1\0\0\0\0\0\xc0\x3f", "1.5", .file = "f.FVECS"),
    EXAMPLE("bvecs", "\2\0\0\0\xff\1\2\0\0\0\3\4", "255 1|3 4", .file = "f.bvecs"),
    EXAMPLE("ivecs", "\1\0\0\0\xfe\xff\xff\xff", "-2", .file = "f.ivecs"),
    EXAMPLE("bvecs with labels", "\2\0\0\0\5\1", "1=5", .file = "f.bvecs",
            .options.label_column = LABELS_LAST),
    EXAMPLE("bvecs, ragged", "\1\0\0\0\5\2\0\0\0\1", "!row 1 claims 2", .file = "f.bvecs"),
    EXAMPLE("fvecs, huge", "\xff\xff\xff\x7f\0\0\0\0", "!row 0 claims", .file = "f.fvecs"),
    EXAMPLE("fvecs, NaN", "\1\0\0\0\0\0\xc0\x7f", "!row 0, column 0 is NaN", .file = "f.fvecs"),
    EXAMPLE("bvecs against --dim", "\1\0\0\0\5", "!--dim", .file = "f.bvecs", .options.dim = 2),
    EXAMPLE("npy, half",
            NPY("\x32", "{'shape':(2,),'fortran_order':False,'descr':'<f2'}") "\0\x3e\0\xc0",
            "1.5 -2"),
    EXAMPLE("npy, 1-D with --dim",
            NPY("\x32", "{'shape':(2,),'fortran_order':False,'descr':'|u1'}") "\7\x8", "7|8",
            .options.dim = 1),
    EXAMPLE("npy, claims too much",
            NPY("\x3a", "{'shape':(99999999,9),'fortran_order':False,'descr':'|u1'}") "\7",
            "!claims"),
    EXAMPLE("npy, holds too much",
            NPY("\x32", "{'shape':(1,),'fortran_order':False,'descr':'|u1'}") "\7\7",
            "!holds more"),
    EXAMPLE("npy, 3-D", NPY("\x35", "{'shape':(1,1,1),'fortran_order':False,'descr':'|u1'}") "\7",
            "!3 axes"),
    EXAMPLE("npy, complex", NPY("\x32", "{'shape':(1,),'fortran_order':False,'descr':'<c8'}"),
            "!not plain real"),
    EXAMPLE("npy in name only", "1,2\n", "!np.save", .file = "f.npy"),
};

static void show(const Vectors *vectors, FILE *shown) {
    for (size_t row = 0; row < vectors->count; row++) {
        fputs(row > 0 ? "|" : "", shown);
        if (vectors->labels != NULL) {
            fprintf(shown, "%s=", vectors_label(vectors, row));
        }
        for (size_t column = 0; column < vectors->dim; column++) {
            fprintf(shown, column > 0 ? " %g" : "%g", vectors->values[row * vectors->dim + column]);
        }
    }
}

static bool matches(const Example *example, bool on_disk) {
    Vectors vectors;
    bool read = read_bytes(&vectors, example->bytes, example->length,
                           example->file ? example->file : "f", example->options, on_disk);
    char rows[512] = "";
    FILE *shown = fmemopen(rows, sizeof rows, "w");
    show(&vectors, shown);
    fclose(shown);
    vectors_free(&vectors);

    bool right = example->expected[0] == '!' ? !read && strstr(vectors.note, example->expected + 1)
                                             : read && strcmp(rows, example->expected) == 0;
    if (!right) {
        fprintf(stderr, "%s: expected %s, got %s (%s)\n", example->name, example->expected, rows,
                vectors.note);
    }
    return right;
}

int main(void) {
    for (size_t at = 0; at < sizeof EXAMPLES / sizeof EXAMPLES[0]; at++) {
        tap(matches(&EXAMPLES[at], true) && matches(&EXAMPLES[at], false), EXAMPLES[at].name);
    }
    return tap_finish();
}
