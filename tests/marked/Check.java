import com.adobe.epubcheck.api.EPUBLocation;
import com.adobe.epubcheck.api.EpubCheck;
import com.adobe.epubcheck.messages.Message;
import com.adobe.epubcheck.messages.Severity;
import com.adobe.epubcheck.util.DefaultReportImpl;
import java.io.File;
import java.util.Scanner;

/** For each path that it reads, prints epubcheck's errors and then "done". Java starts only once. */
class Check {
    public static void main(String[] arguments) {
        for (Scanner paths = new Scanner(System.in); paths.hasNextLine(); ) {
            File book = new File(paths.nextLine());
            new EpubCheck(book, new DefaultReportImpl(book.getName()) {
                @Override
                public void message(Message message, EPUBLocation place, Object... details) {
                    if (message.getSeverity().toInt() >= Severity.ERROR.toInt()) {
                        String text = message.getMessage(details).replace('\n', ' ');
                        System.out.println(message.getID() + " " + place.getPath() + ": " + text);
                    }
                }

                @Override
                public void info(String file, com.adobe.epubcheck.util.FeatureEnum feature, String value) {}
            }).doValidate();
            System.out.println("done");
        }
    }
}
